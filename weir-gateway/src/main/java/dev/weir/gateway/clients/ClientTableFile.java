package dev.weir.gateway.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.identity.ClientTable;
import dev.weir.policy.ClientSettings;
import dev.weir.state.PrivateFiles;
import dev.weir.state.StateFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UTFDataFormatException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The last good rows on disk, for a start while the database is unavailable: the format's version,
 * the table, and a checksum of the table. It is only a copy, so one that cannot be read is written
 * over.
 */
final class ClientTableFile {
  private static final byte[] FIRST_LINE = "weir-clients 1\n".getBytes(ISO_8859_1);

  private final Path folder;
  private final Path file;
  private volatile long writtenChecksum = -1;

  /** Another database, user or query has another file. */
  ClientTableFile(Path folder, ClientSettings.SqlSettings sql) {
    String identity = sql.url() + "\n" + sql.user() + "\n" + sql.query();
    this.folder = folder;
    this.file = folder.resolve(StateFiles.fileName("sql", identity) + ".clients");
  }

  Path file() {
    return file;
  }

  /** Leaves the disk alone if these are the rows that it last wrote. */
  void write(ClientTable table) throws IOException {
    long checksum = writeRows(table, OutputStream.nullOutputStream());
    if (checksum == writtenChecksum && Files.exists(file)) {
      return;
    }
    PrivateFiles.makeFolder(folder);
    PrivateFiles.replace(
        file,
        PrivateFiles.draftOf(file),
        out -> {
          out.write(FIRST_LINE);
          writeRows(table, out);
          new DataOutputStream(out).writeInt((int) checksum);
        });
    writtenChecksum = checksum;
  }

  /** Null if there is no file. */
  @Nullable ClientTable read() throws IOException {
    if (!Files.exists(file)) {
      return null;
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      if (!Arrays.equals(in.readNBytes(FIRST_LINE.length), FIRST_LINE)) {
        throw new IOException("it is damaged, or from a newer version of Weir");
      }
      CRC32 crc = new CRC32();
      ClientTable table =
          ClientTable.readFrom(new DataInputStream(new CheckedInputStream(in, crc)));
      if (new DataInputStream(in).readInt() != (int) crc.getValue()) {
        throw new IOException("it is damaged");
      }
      return table;
    } catch (EOFException | UTFDataFormatException | IllegalArgumentException e) {
      throw new IOException("it is damaged", e);
    }
  }

  /** Gives their checksum. */
  private static long writeRows(ClientTable table, OutputStream out) throws IOException {
    CRC32 crc = new CRC32();
    DataOutputStream rows =
        new DataOutputStream(new BufferedOutputStream(new CheckedOutputStream(out, crc)));
    table.writeTo(rows);
    rows.flush();
    return crc.getValue();
  }
}
