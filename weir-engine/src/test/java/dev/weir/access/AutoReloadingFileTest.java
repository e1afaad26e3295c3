package dev.weir.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.IpAddress;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AutoReloadingFileTest {
  private static final IpAddress FIRST = IpAddress.parse("192.0.2.1");
  private static final IpAddress SECOND = IpAddress.parse("198.51.100.7");
  private static final String BOTH = "192.0.2.0/24\n198.51.100.7\n";

  private final List<String> warnings = new ArrayList<>();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aListIsReadAsPeopleSaveIt(String encoding) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("list"),
            "\uFEFF; feed\r\n# é\r\n 192.0.2.0/24 ; SBL1\r\n\r\n198.51.100.7\t# one",
            Charset.forName(encoding));

    assertThat(List.of(FIRST, SECOND)).allMatch(LineListFileReader.networks(file)::contains);
  }

  @Test
  void aBadLineIsNamedAndNotQuotedAndTheOldListStays() throws IOException {
    Path file = Files.writeString(folder.resolve("list"), BOTH);
    AutoReloadingFile<IpSet> list = new AutoReloadingFile<>(file, LineListFileReader::networks);

    Files.writeString(file, BOTH + "secret\n");
    poll(list, 5);

    assertThat(list.get().contains(FIRST)).isTrue();
    assertThat(list.isStale()).isTrue();
    assertThat(warnings).singleElement().asString().contains("line 3").doesNotContain("secret");
  }

  @Test
  void aWriterThatStallsLiftsNoBlock() throws IOException {
    Path file = Files.writeString(folder.resolve("list"), BOTH);
    AutoReloadingFile<IpSet> list = new AutoReloadingFile<>(file, LineListFileReader::networks);

    Files.writeString(file, "");
    poll(list, 9);
    assertThat(list.get().contains(FIRST)).isTrue();

    Files.writeString(file, SECOND + "\n");
    poll(list, 2);
    assertThat(List.of(FIRST, SECOND)).filteredOn(list.get()::contains).containsExactly(SECOND);
  }

  private void poll(AutoReloadingFile<?> file, int times) {
    IntStream.range(0, times).forEach(i -> file.poll(warnings::add));
  }
}
