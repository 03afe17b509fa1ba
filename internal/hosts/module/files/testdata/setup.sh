# Makes the controller's files, and in t the host's, as the cases expect them.
set -e
umask 022
mkdir -p files/tree/sub/empty templates t/dir/sub t/other t/empty t/full/in t/shared t/walk/a/b t/walk/.hid t/x1 t/x2 t/x3 t/x4 t/x5
printf 'one\n' >files/one.txt
printf '#!/bin/sh\n' >files/run.sh
chmod 750 files/run.sh
printf 'a\0b\377' >files/binary
: >files/nothing
echo a >files/tree/a
echo b >files/tree/sub/b
ln -s a files/tree/link
printf '{%% for n in [1, 2] %%}\n  {%% if n %%}\nn={{ n }}\n  {%% endif %%}\n{%% endfor %%}\n' >templates/loop.j2
printf '[[ 1 + 1 ]] {{ kept }}\n' >templates/square.j2
mkdir -p pack/bin
echo tool >pack/bin/tool
chmod 755 pack/bin/tool
echo doc >pack/README
tar -czf files/pack.tgz pack/README pack/bin
for n in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
	printf '# top\nport=1\n[mid]\n#port=0\nport=2\n[mid]\nend\n' >t/conf$n
done
for n in 1 2 3 4 5 6 7 8; do echo plain >t/plain$n; done
for n in 1 2 3 4; do printf 'a\nb' >t/open$n; done
printf 'a\r\nb\r\n' >t/crlf
printf 'a\n# BEGIN ANSIBLE MANAGED BLOCK\nold\n# END ANSIBLE MANAGED BLOCK\nz\n' >t/block1
cp t/block1 t/block2
echo inner >t/dir/sub/inner
echo inner >t/full/in/inner
chmod 640 t/plain8
chmod 2775 t/shared
ln -s plain1 t/link1
ln -s plain2 t/link2
ln -s plain3 t/link3
ln -s dir t/dirlink
ln -s other t/dirlink2
ln -s nowhere t/dangling
ln -s ../plain7 t/dir/out
echo 'needle 1' >t/walk/one.log
head -c 2048 /dev/zero >t/walk/a/two.log
echo 'a needle' >t/walk/a/b/three.txt
echo x >t/walk/.hid/four.log
echo x >t/walk/.five.log
ln -s ../full t/walk/link
touch -t 200101010000 t/walk/one.log
