- hosts: web
  gather_facts: false
  tasks:
    - name: Point the shop at its bucket
      lineinfile:
        path: ~/shop.conf
        create: true
        regexp: ^bucket=
        line: bucket={{ cairn_outputs.bucket }}
