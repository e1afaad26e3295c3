package dev.weir.gateway.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.weir.gateway.kit.Released;
import dev.weir.identity.ClientTable;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Redactor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientTableFileTest {
  private static final String KEY = "000102030405060708090a0b0c0d0e0f";
  private static final byte[] FORMAT_1 =
      HexFormat.of()
          .parseHex(
              HexFormat.of().formatHex("weir-clients 1\n".getBytes(ISO_8859_1))
                  + "00000002"
                  + "000461636d650003766970000000000000000a4000000000000000ffffffff"
                  + "0001620000ffffffffffffffff3ff000000000000000000000"
                  + "00000001"
                  + KEY
                  + "00000000"
                  + "ee61d7ec");

  @TempDir Path folder;

  private ClientTableFile saved(String query) {
    return new ClientTableFile(
        folder,
        new ClientSettings.SqlSettings(
            "jdbc:a:b", null, null, query, Duration.ZERO, Set.of(), Redactor.NONE));
  }

  @Test
  void formatOneIsWrittenAndReadForItsOwnQueryAlone() throws Exception {
    ClientTable table = new ClientTable();
    table.add(
        new ClientTable.ClientRow(
            "acme", "vip", 10L, 2.0, -1L, HexFormat.of().parseHex(KEY + KEY)));
    table.add(new ClientTable.ClientRow("b", null, null, null, null, null));
    saved("one").write(table);
    assertThat(saved("two").read()).isNull();
    saved("two").write(saved("one").read());

    assertThat(saved("one").file()).hasBinaryContent(FORMAT_1);
    assertThat(saved("two").file()).hasBinaryContent(FORMAT_1);
    assertThat(Files.getPosixFilePermissions(saved("one").file()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void theRowsThatTheReleasedBuildSavedOpen() throws Exception {
    Files.copy(Released.file("sql.clients"), saved("one").file());
    assertThat(saved("one").read().clients()).isOne();
  }

  @Test
  void aFileThatIsCutOrChangedAnywhereGivesNoRows() throws Exception {
    ClientTableFile saved = saved("one");
    for (int i = 0; i < FORMAT_1.length; i++) {
      byte[] changed = FORMAT_1.clone();
      changed[i] ^= 0x41;
      for (byte[] bytes : new byte[][] {changed, Arrays.copyOf(FORMAT_1, i)}) {
        Files.write(saved.file(), bytes);
        assertThatIOException().isThrownBy(saved::read).withMessageContaining("damaged");
      }
    }
  }
}
