# Stripping would break the executable.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio

Name: %{package_name}
Version: %{convect_version}
Release: 1
Summary: Guest tools for Convect, Heat and CloudFormation
License: Apache-2.0
Conflicts: heat-cfntools, aws-cfn-bootstrap, %{other_package}
# The executable needs only glibc and libstdc++, as dnf and zypper themselves do.
AutoReqProv: no
%if 0%{?oldest_node:1}
BuildArch: noarch
# The package nodejs has an epoch, so any release of it would pass for a newer one.
Requires: nodejs(engine) >= %{oldest_node}
%endif

%description
cfn-init, cfn-signal, cfn-get-metadata, cfn-hup and an agent for software deployments, in one program.

%install
cp -a "%{staged}/usr" "%{buildroot}/"

# The scripts are in Lua, so that the package goes into a root that has no shell yet.
%post -p <lua>
if posix.access("/usr/bin/systemctl", "x") then
  os.execute("systemd-tmpfiles --create convect-guest.conf")
  if tonumber(arg[2]) == 1 then
    os.execute("systemctl enable convect-agent")
    if posix.access("/run/systemd/system") then os.execute("systemctl start --no-block convect-agent") end
  end
end

%preun -p <lua>
if tonumber(arg[2]) == 0 and posix.access("/usr/bin/systemctl", "x") then
  os.execute("systemctl disable convect-agent cfn-hup")
  if posix.access("/run/systemd/system") then os.execute("systemctl stop convect-agent cfn-hup") end
  os.execute("find /opt/aws/bin -lname '/usr/bin/cfn-*' -delete")
end

%files
%defattr(-,root,root)
/usr/bin/*
/usr/lib/systemd/system/*
/usr/lib/tmpfiles.d/*
