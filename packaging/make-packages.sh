#!/bin/bash
# make-packages.sh FOLDER: makes the source archive there, and from that archive the .deb, which
# shows that the archive is complete.
set -euo pipefail
umask 022
mkdir -p "$1"
out=$(realpath "$1")
cd "$(dirname "$0")/.."

version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
architecture=$(dpkg --print-architecture)
archive=$out/toolprof-$version.tar.xz
deb=$out/toolprof_${version}_$architecture.deb
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH

git ls-files -z | tar --create --xz --file "$archive" --null --files-from - \
    --transform "s|^|toolprof-$version/|S" --owner=0 --group=0 --numeric-owner --mode=go-w \
    --mtime "@$SOURCE_DATE_EPOCH"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
tar --extract --file "$archive" --strip-components 1
root=$scratch/debian/toolprof
{
    meson setup build --prefix=/usr -Ddebug=false -Dtests=false &&
        meson install -C build --destdir "$root" --strip
} >build.log 2>&1 || { cat build.log >&2 && exit 1; }

gzip -9n "$root/usr/share/man/man1/toolprof.1"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mkdir "$root/DEBIAN"
touch debian/control # dpkg-shlibdeps will not run without one.
libraries=$(find "$root" -type f \( -executable -o -name '*.so' \) \
    -exec dpkg-shlibdeps -O --warnings=0 {} +)

cat >"$root/DEBIAN/control" <<END
Package: toolprof
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The toolprof project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}
Recommends: graphviz
Section: devel
Priority: optional
Description: find out why a build is slow
 toolprof records every program that a build starts, with any build system and
 no changes to it. It prints where the time went and what would make the build
 faster, and writes a report as one HTML file.
END
dpkg-deb --root-owner-group --build "$root" "$deb" >/dev/null
printf '%s\n' "$archive" "$deb"
