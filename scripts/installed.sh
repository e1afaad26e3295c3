# Installs the library into a repository under target/, and defines `outside`, which runs Maven on a
# project that is not part of the build. Everything else is linked from the usual repository
# (MAVEN_REPOSITORY, by default ~/.m2/repository), so nothing is fetched twice.
repository=$PWD/target/repository
mkdir -p "$repository/dev"
usual=${MAVEN_REPOSITORY:-$HOME/.m2/repository}
for group in "$usual"/* "$usual"/dev/*; do
  link=$repository/${group#"$usual"/}
  if [ -d "$group" ] && [ ! -e "$link" ] && [ "$group" != "$usual/dev/weir" ]; then
    ln -s "$group" "$link"
  fi
done

outside() {
  mvn -B -q -Dmaven.repo.local="$repository" "$@"
}

outside -pl weir-spring-boot-starter,weir-plugin-test -am -Dmaven.test.skip install
