package dev.weir.gateway.clients;

import dev.weir.identity.ClientTable;
import dev.weir.request.Latin1Text;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over the query's rows. Values are read as text, so that any column type will do. */
final class ClientTableQuery {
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

  ClientTableQuery(ResultSet result) throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    int id = column(columns, "client_id");
    int plan = column(columns, "plan");
    int baseLimit = column(columns, "base_limit");
    int weight = column(columns, "weight");
    int priority = column(columns, "priority");
    int key = column(columns, "api_key_hash", "key_hash");
    if (id == 0) {
      throw new SQLException("the query gives no column client_id");
    }
    if (key == 0 && column(columns, "api_key") != 0) {
      faults.add("the column api_key: a key is read only as its SHA-256, from key_hash");
    }
    while (result.next()) {
      if (++rows > ClientTable.MAX_ROWS) {
        throw new SQLException("the query gives over " + ClientTable.MAX_ROWS + " rows");
      }
      String name = text(result, id);
      if (name == null) {
        skip("a row with no client_id");
        continue;
      }
      try {
        table.add(
            new ClientTable.ClientRow(
                name,
                text(result, plan),
                whole("base_limit", text(result, baseLimit)),
                weight(text(result, weight)),
                whole("priority", text(result, priority)),
                hash(text(result, key))));
      } catch (IllegalArgumentException e) {
        String shown = Latin1Text.printable(name.substring(0, Math.min(name.length(), NAME_SHOWN)));
        skip("a row of client '" + shown + "': " + e.getMessage());
      }
    }
    if (rows > 0 && skipped == rows) {
      throw new SQLException("every row is bad, such as " + lastFault);
    }
    table.trim();
  }

  private void skip(String fault) {
    skipped++;
    lastFault = fault;
    if (faults.size() < FAULTS_KEPT) {
      faults.add(fault);
    }
  }

  /** Zero if there is none by any of these names. */
  private static int column(ResultSetMetaData columns, String... names) throws SQLException {
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      if (List.of(names).contains(columns.getColumnLabel(i).toLowerCase(Locale.ROOT))) {
        return i;
      }
    }
    return 0;
  }

  private static @Nullable String text(ResultSet result, int column) throws SQLException {
    String text = column == 0 ? null : result.getString(column);
    return text == null || text.isBlank() ? null : text.strip();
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
