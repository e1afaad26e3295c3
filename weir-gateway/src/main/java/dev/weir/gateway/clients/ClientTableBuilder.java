package dev.weir.gateway.clients;

import dev.weir.identity.ClientTable;
import dev.weir.plugin.clients.ClientRecord;
import dev.weir.plugin.clients.ClientSink;
import dev.weir.request.Latin1Text;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the rows of one read, and gathers the good ones in a table. */
final class ClientTableBuilder implements ClientSink {
  private static final int FAULTS_KEPT = 1000;
  private static final int NAME_SHOWN = 64;
  private static final int HASH_DIGITS = 64;

  /** The second is how PostgreSQL writes bytes. */
  private static final List<String> HASH_PREFIXES = List.of("sha256:", "\\x");

  final ClientTable table = new ClientTable();

  /** What was skipped and why, up to a bound. */
  final Set<String> faults = new LinkedHashSet<>();

  int rows;
  int skipped;
  private String lastFault = "";

  @Override
  public void add(ClientRecord row) throws IOException {
    if (++rows > ClientTable.MAX_ROWS) {
      throw new IOException("the query gives over " + ClientTable.MAX_ROWS + " rows");
    }
    String name = text(row.clientId());
    if (name == null) {
      skip("a row with no client_id");
      return;
    }
    try {
      table.add(
          new ClientTable.ClientRow(
              name,
              text(row.plan()),
              whole("base_limit", text(row.baseLimit())),
              weight(text(row.weight())),
              whole("priority", text(row.priority())),
              hash(text(row.keyHash()))));
    } catch (IllegalArgumentException e) {
      String shown = Latin1Text.printable(name.substring(0, Math.min(name.length(), NAME_SHOWN)));
      skip("a row of client '" + shown + "': " + e.getMessage());
    }
  }

  @Override
  public void reportSkipped(String what) {
    if (faults.size() < FAULTS_KEPT) {
      faults.add(what);
    }
  }

  /** Ends the read, which has failed if it had rows and none was good. */
  void finish() throws IOException {
    if (rows > 0 && skipped == rows) {
      throw new IOException("every row is bad, such as " + lastFault);
    }
    table.trim();
  }

  private void skip(String fault) {
    skipped++;
    lastFault = fault;
    reportSkipped(fault);
  }

  private static @Nullable String text(@Nullable String value) {
    return value == null || value.isBlank() ? null : value.strip();
  }

  private static @Nullable Long whole(String column, @Nullable String text) {
    try {
      return text == null ? null : new BigDecimal(text).longValueExact();
    } catch (NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException(column + " is not a whole number", e);
    }
  }

  private static @Nullable Double weight(@Nullable String text) {
    try {
      return text == null ? null : Double.valueOf(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("weight is not a number", e);
    }
  }

  /** The cause never quotes the text, which may be a key that was left unhashed. */
  private static byte @Nullable [] hash(@Nullable String text) {
    if (text == null) {
      return null;
    }
    int start = 0;
    for (String prefix : HASH_PREFIXES) {
      start = text.regionMatches(true, 0, prefix, 0, prefix.length()) ? prefix.length() : start;
    }
    boolean good = text.length() - start == HASH_DIGITS;
    for (int i = start; good && i < text.length(); i++) {
      good = HexFormat.isHexDigit(text.charAt(i));
    }
    if (!good) {
      throw new IllegalArgumentException("its key hash is not a SHA-256 in 64 hex digits");
    }
    return HexFormat.of().parseHex(text, start, text.length());
  }
}
