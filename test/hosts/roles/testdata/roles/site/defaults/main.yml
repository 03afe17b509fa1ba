site_pages:
  - {name: home, port: 8080}
  - {name: admin, port: 8081, private: yes}
