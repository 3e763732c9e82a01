#!/bin/sh
set -eu
printf '%s\n' "$greeting" > /var/www/html/index.html
