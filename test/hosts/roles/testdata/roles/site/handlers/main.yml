- name: reload the server
  service: name=nginx state=reloaded
