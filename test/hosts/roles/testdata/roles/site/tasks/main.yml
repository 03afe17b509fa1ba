- include_vars: "{{ ansible_os_family }}.yml"
- name: A module that is not native, and is not reached
  rpm_key: key=/etc/pki/site.asc
  when: ansible_os_family == "RedHat"
- package:
    name: "{{ site_package }}"
- user: name=pages system=yes shell=/usr/sbin/nologin create_home=no
- template:
    src: pages.conf.j2
    dest: /etc/nginx/conf.d/pages.conf
    group: pages
    mode: 0640
  notify: reload the server
- lineinfile:
    path: /etc/ssh/sshd_config
    regexp: ^#?X11Forwarding
    line: X11Forwarding no
    validate: sshd -T -f %s
- service: name=nginx state=started enabled=yes
