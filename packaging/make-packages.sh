#!/bin/bash
# make-packages.sh FOLDER: makes the packages there, and prints their paths.
#
# In a checkout it makes the source archive, and has that archive make the .deb, which shows that it
# is complete. In an unpacked archive it makes only the .deb.
set -euo pipefail
umask 022
mkdir -p "$1"
out=$(realpath "$1")
cd "$(dirname "$0")/.."
version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
# Inside the sources, so that no name of a temporary folder gets into the programs.
scratch=$(mktemp -d "$PWD/build-package.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

if [[ -e .git ]]; then
    archive=$out/toolprof-$version.tar.xz
    git ls-files -z | tar --create --xz --file "$archive" --null --files-from - \
        --transform "s|^|toolprof-$version/|S" --owner=0 --group=0 --numeric-owner --mode=go-w \
        --mtime "@$(git log -1 --format=%ct)"
    echo "$archive"
    tar --extract --file "$archive" --directory "$scratch" --strip-components 1
    bash "$scratch/packaging/make-packages.sh" "$out"
    exit
fi

SOURCE_DATE_EPOCH=$(stat --format=%Y meson.build)
export SOURCE_DATE_EPOCH
architecture=$(dpkg --print-architecture)
deb=$out/toolprof_${version}_$architecture.deb
cd "$scratch"
root=$scratch/debian/toolprof
{
    meson setup . .. --prefix=/usr -Ddebug=false -Dtests=false &&
        meson install --destdir "$root" --strip
} >build.log 2>&1 || { cat build.log >&2 && exit 1; }

gzip -9n "$root/usr/share/man/man1/toolprof.1"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mkdir "$root/DEBIAN"
touch debian/control # dpkg-shlibdeps will not run without one.
# The 32-bit stubs have no symbols, which it would warn of.
libraries=$(find "$root" -type f -executable ! -name 'libtoolprof-i?86.so' \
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
echo "$deb"
