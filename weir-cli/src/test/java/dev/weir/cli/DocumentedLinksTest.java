package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocumentedLinksTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

  @Test
  void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
    List<Path> pages = new ArrayList<>();
    Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md")
        .map(ROOT::resolve)
        .forEach(pages::add);
    try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
    }
    List<String> broken = new ArrayList<>();
    int links = 0;
    for (Path page : pages) {
      for (String link : found(RELATIVE_LINK, page)) {
        links++;
        if (!resolves(page, link)) {
          broken.add(ROOT.relativize(page) + ": " + link);
        }
      }
    }
    assertThat(links).isGreaterThan(pages.size());
    assertThat(broken).isEmpty();
  }

  private static boolean resolves(Path page, String link) throws IOException {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1
            || found(HEADING, target).stream()
                .map(DocumentedLinksTest::anchor)
                .anyMatch(parts[1]::equals));
  }

  /** As GitHub makes one. */
  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  private static List<String> found(Pattern pattern, Path page) throws IOException {
    String prose = Files.readString(page).replaceAll("(?ms)^ *```.*?^ *```", "");
    return pattern.matcher(prose).results().map(match -> match.group(1)).toList();
  }
}
