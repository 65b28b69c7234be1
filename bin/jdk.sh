# shellcheck shell=bash
# Sourced by the scripts in this folder. It sets `root` (the checkout), JAVA_HOME (exported: a JDK 25
# or later), `java` and `java_version`, and defines `build` and its parts. With nothing to build it
# starts no program but one `find`.

# One spelling of the path, however the script was called: the JVM's start-up cache depends on it.
root=$(CDPATH='' cd -P "${BASH_SOURCE[0]%jdk.sh}.." && pwd)

# In an ASCII locale, as in most containers, the JVM cannot open a file whose name has other letters.
[[ $'\xc3\xa9' != *[![:print:]]* ]] || { export LC_ALL=C.UTF-8; } 2>/dev/null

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

# is_current STAMP MODULE [FOLDER...]: succeeds if the stamp exists and nothing is newer in the sources
# and poms of the libraries and the module, or in the folders. Folders count too, so a deletion is noticed.
is_current() {
  [[ -e $1 && -z $(find "$root"/pom.xml "$root"/{sequencing,reassembly,rdma-wire,"$2"}/{pom.xml,src/main} \
    "${@:3}" -newer "$1" -print -quit) ]]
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

# maven STAMP MODULE GOAL...: runs Maven on a module and those that it needs, and makes the stamp.
maven() {
  local stamp=$1 output
  if ! command -v mvn >/dev/null; then
    echo "${0##*/}: Maven is needed for the first build. Install it (https://maven.apache.org) and try again."
    return 1
  fi
  echo "${0##*/}: building $2..."
  # The stamp has the time at which the build began, so an edit made during it is not missed.
  mkdir -p "${stamp%/*}" && rm -f "$stamp" && touch "$stamp.new" || return
  # A build is over before the optimising compiler pays.
  if ! output=$(MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn -B -q -f "$root/pom.xml" -am -pl "${@:2}" 2>&1); then
    printf '%s\n%s\n' "$output" "${0##*/}: the build failed."
    return 1
  fi
  mv "$stamp.new" "$stamp"
}

package_module() {
  local stamp=$root/$1/target/built
  # Another script may have built it while this one waited.
  is_current "$stamp" "$1" || maven "$stamp" "$1" -Dmaven.test.skip=true package
}

# build MODULE...: packages each module (examples, benchmarks) and the libraries, without tests, unless
# that was done since the last edit. It prints on standard error only and leaves standard input unread.
build() {
  local module
  for module in "$@"; do
    is_current "$root/$module/target/built" "$module" || locked package_module "$module" || exit 1
  done
}
