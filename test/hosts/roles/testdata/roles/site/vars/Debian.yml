site_package: nginx
