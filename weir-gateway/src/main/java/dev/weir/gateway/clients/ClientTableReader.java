package dev.weir.gateway.clients;

import dev.weir.loader.section.InstalledProviders;
import dev.weir.plugin.clients.ClientQuery;
import dev.weir.plugin.clients.ClientSource;
import dev.weir.policy.ClientSettings;
import dev.weir.request.Latin1Text;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads {@code clients.sql} through the source for its URL. For one thread. */
final class ClientTableReader {
  private final ClientSettings.SqlSettings sql;
  private @Nullable ClientSource source;

  ClientTableReader(ClientSettings.SqlSettings sql) {
    this.sql = sql;
  }

  ClientTableBuilder read() throws IOException {
    if (source == null) {
      source = InstalledProviders.require(ClientSource.class, sql.url());
    }
    ClientTableBuilder rows = new ClientTableBuilder();
    source.read(new ClientQuery(sql.url(), sql.user(), sql.password(), sql.query()), rows);
    rows.finish();
    return rows;
  }

  /** One line on a failure, without the URL or the password. */
  String describe(Throwable failure) {
    String text = Objects.toString(failure.getMessage(), failure.getClass().getSimpleName());
    text = text.replace(sql.url(), "its url").replaceAll("(?i)(password=)\\S+", "$1...");
    if (sql.password() != null && !sql.password().isEmpty()) {
      text = text.replace(sql.password(), "...");
    }
    return Latin1Text.printable(sql.redactor().over(text.lines().findFirst().orElse("")));
  }
}
