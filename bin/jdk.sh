# shellcheck shell=bash
# Sourced by the scripts in this folder. It sets `root` (the checkout), JAVA_HOME (exported: a JDK 25
# or later), `java` and `java_version`, and defines `build`. With nothing to build it starts no
# program but one `find`.

# One spelling of the path, however the script was called: the JVM's start-up cache depends on it.
root=$(CDPATH='' cd -P "${BASH_SOURCE[0]%jdk.sh}.." && pwd)

# Takes the folder $1 as the JDK if it has a compiler and is recent enough.
use_jdk() {
  local line
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  while read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"(([0-9]+)[^\"]*) ]] && ((BASH_REMATCH[2] >= 25)); then
      export JAVA_HOME=$1
      java=$1/bin/java
      java_version=${BASH_REMATCH[1]}
      return 0
    fi
  done <"$1/release"
  return 1
}

find_jdk() {
  local home
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    {,~}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    ~/.sdkman/candidates/java/* ~/.jdks/* ~/.asdf/installs/java/* ~/.local/share/mise/installs/java/*; do
    use_jdk "$home" && return
  done
  home=$(command -v javac) && home=$(readlink -f "$home") && use_jdk "${home%/bin/javac}"
}

if ! find_jdk; then
  echo "${0##*/}: no JDK 25 or later was found. Install one (from https://adoptium.net, or your" \
    "system's openjdk-25-jdk package), or set JAVA_HOME to where yours is." >&2
  exit 1
fi

# Succeeds if the file $1 exists and no source or pom of the libraries or of module $2 is newer.
# Folders count too, so a deleted file is noticed.
is_current() {
  [[ -e $1 && -z $(find "$root"/pom.xml "$root"/{sequencing,reassembly,rdma-wire,"$2"}/{pom.xml,src/main} \
    -newer "$1" -print -quit) ]]
}

# Runs a command while no other script builds in this checkout. The lock is a link that names its
# owner's process, so one that a killed build left behind is taken over.
locked() (
  lock=$root/target/build.lock
  mkdir -p "$root/target" || exit
  until ln -s $$ "$lock" 2>/dev/null; do
    if [[ ! -w $root/target ]]; then
      echo "${0##*/}: cannot build, since $root/target is not writable." >&2
      exit 1
    fi
    if owner=$(readlink "$lock") && ! kill -0 "$owner" 2>/dev/null; then
      [[ $(readlink "$lock") != "$owner" ]] || rm -f "$lock"
    fi
    sleep 0.2
  done
  trap 'rm -f "$lock"' EXIT
  "$@" </dev/null >&2
)

package_module() {
  local stamp=$root/$1/target/built output
  is_current "$stamp" "$1" && return # Another script built it while this one waited.
  if ! command -v mvn >/dev/null; then
    echo "${0##*/}: Maven is needed for the first build. Install it (https://maven.apache.org) and try again."
    return 1
  fi
  echo "${0##*/}: building $1..."
  # The stamp has the time at which the build began, so an edit made during it is not missed.
  mkdir -p "${stamp%/*}" && rm -f "$stamp" && touch "$stamp.new" || return
  if ! output=$(mvn -B -q -f "$root/pom.xml" -pl "$1" -am -Dmaven.test.skip=true package 2>&1); then
    printf '%s\n%s\n' "$output" "${0##*/}: the build failed."
    return 1
  fi
  mv "$stamp.new" "$stamp"
}

# build MODULE...: packages each module (examples, benchmarks) and the libraries, without tests, unless
# that was done since the last edit. It prints on standard error only and leaves standard input unread.
build() {
  local module
  for module in "$@"; do
    is_current "$root/$module/target/built" "$module" || locked package_module "$module" || exit 1
  done
}
