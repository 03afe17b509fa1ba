- shell:
    creates: /srv/origin
    cmd: |
      export GIT_AUTHOR_DATE='2020-01-01 00:00Z' GIT_COMMITTER_DATE='2020-01-01 00:00Z'
      git config --global user.name test; git config --global user.email test@example.test
      git init -qb main /srv/origin; cd /srv/origin
      for n in 1 2 3; do echo $n >file; git add file; git commit -qm $n; git tag -am $n v$n; done
      git branch old v2; git tag light v1
- git: {repo: /srv/origin, dest: /srv/a}
- git: {repo: /srv/origin, dest: /srv/a, version: old}
- git: {repo: /srv/origin, dest: /srv/a, version: light}
- git: {repo: /srv/origin, dest: /srv/a, version: main, update: false}
- git: {repo: /srv/origin, dest: /srv/b, version: v2, depth: 1}
- git: {repo: /srv/origin, dest: /srv/b, version: main, depth: 1}
- git: {repo: /srv/origin, dest: /srv/c, version: old}
- git: {repo: /srv/origin, dest: /srv/d, version: old, single_branch: true}
- shell: {cmd: echo edit >/srv/c/file}
- {git: {repo: /srv/origin, dest: /srv/c, version: old}, compare: [msg]}
- git: {repo: /srv/origin, dest: /srv/c, version: main, force: true}
- git: {repo: /srv/origin, clone: false}
- shell: {cmd: "for d in a b c d; do cd /srv/$d; git status -s; git branch --show-current; git log --oneline --no-decorate; done"}
