package dev.weir.sql;

import dev.weir.plugin.clients.ClientQuery;
import dev.weir.plugin.clients.ClientRecord;
import dev.weir.plugin.clients.ClientSink;
import dev.weir.plugin.clients.ClientSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Runs the query of {@code clients.sql}. Each read has a connection of its own. */
public final class JdbcClientSource implements ClientSource {
  private static final int ROWS_AT_ONCE = 10_000;
  private static final int CONNECT_SECONDS = 5;
  private static final int SILENCE_SECONDS = 30;

  /** The driver logs a URL that it cannot read, password and all. Held so that it stays off. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  @Override
  public Set<String> schemes() {
    return Set.of("jdbc");
  }

  @Override
  public void read(ClientQuery query, ClientSink rows) throws IOException {
    DRIVER_LOG.setLevel(Level.OFF);
    try (Connection connection = DriverManager.getConnection(query.url(), properties(query))) {
      // Only within a transaction are rows streamed, and writes refused.
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      try (Statement statement = connection.createStatement()) {
        statement.setFetchSize(ROWS_AT_ONCE);
        statement.setQueryTimeout(SILENCE_SECONDS);
        try (ResultSet result = statement.executeQuery(query.query())) {
          copy(result, rows);
        }
        connection.rollback();
      }
    } catch (SQLException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static Properties properties(ClientQuery query) {
    Properties properties = new Properties();
    if (query.user() != null) {
      properties.setProperty("user", query.user());
    }
    if (query.password() != null) {
      properties.setProperty("password", query.password());
    }
    if (query.url().startsWith("jdbc:postgresql:")) {
      properties.setProperty("ApplicationName", "weir");
      properties.setProperty("connectTimeout", String.valueOf(CONNECT_SECONDS));
      properties.setProperty("loginTimeout", String.valueOf(CONNECT_SECONDS));
      properties.setProperty("socketTimeout", String.valueOf(SILENCE_SECONDS + CONNECT_SECONDS));
    }
    return properties;
  }

  /** Values are read as text, so that any column type will do. */
  private static void copy(ResultSet result, ClientSink rows) throws SQLException, IOException {
    ResultSetMetaData columns = result.getMetaData();
    int id = column(columns, "client_id");
    int plan = column(columns, "plan");
    int baseLimit = column(columns, "base_limit");
    int weight = column(columns, "weight");
    int priority = column(columns, "priority");
    int key = column(columns, "api_key_hash", "key_hash");
    if (id == 0) {
      throw new IOException("the query gives no column client_id");
    }
    if (key == 0 && column(columns, "api_key") != 0) {
      rows.reportSkipped("the column api_key: a key is read only as its SHA-256, from key_hash");
    }
    while (result.next()) {
      rows.add(
          new ClientRecord(
              text(result, id),
              text(result, plan),
              text(result, baseLimit),
              text(result, weight),
              text(result, priority),
              text(result, key)));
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
    return column == 0 ? null : result.getString(column);
  }
}
