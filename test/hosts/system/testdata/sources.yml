- shell: {cmd: touch -d 2020-01-01 /var/lib/apt/lists}
- apt: {cache_valid_time: 3600}
- shell: {cmd: touch -d 2020-01-01 /var/lib/apt/lists}
- apt: {name: hello, update_cache: true, cache_valid_time: 600}
- apt: {name: libjemalloc2, default_release: stable}
- shell:
    creates: /tmp/tree.deb
    cmd: |
      cp /srv/packages/tree_* /tmp/tree.deb
      systemd-run -q busybox httpd -f -p 127.0.0.1:8080 -h /tmp
      echo 'deb [trusted=yes] http://127.0.0.1:9/ ./' >/etc/apt/sources.list.d/closed.list
      echo 'Acquire::Retries "0";' >/etc/apt/apt.conf.d/once
- wait_for: {port: 8080}
- apt: {deb: "http://127.0.0.1:8080/tree.deb"}
- apt: {deb: "http://127.0.0.1:8080/nope.deb"}
- apt: {update_cache: true, update_cache_retries: 1}
- shell: {cmd: dpkg -l hello tree}
