package { 'mariadb-server': ensure => installed }
-> file { '/etc/mysql/mariadb.conf.d/90-listen.cnf': content => "[mysqld]\nbind-address = 0.0.0.0\n" }
~> service { 'mariadb': ensure => running, enable => true }
