#!/bin/sh -e
# Sets up nginx to read its page from the database at each request.
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y nginx fcgiwrap mariadb-client

install -m 640 -g www-data /dev/stdin /etc/database.cnf <<END
[client]
host = $db_host
database = $db_name
user = $db_user
password = $db_password
END

install /dev/stdin /usr/local/bin/front-page <<'END'
#!/bin/sh -e
body=$(mariadb --defaults-file=/etc/database.cnf -Ne 'SELECT body FROM pages')
printf 'Content-Type: text/plain\r\n\r\n%s\n' "$body"
END

cat >/etc/nginx/sites-available/default <<'END'
server {
  listen 80;
  location = / {
    fastcgi_param SCRIPT_FILENAME /usr/local/bin/front-page;
    fastcgi_pass unix:/run/fcgiwrap.socket;
  }
}
END
systemctl start fcgiwrap.socket
systemctl restart nginx
