package dev.weir.policy.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.policy.Clients;
import dev.weir.policy.Limit;
import dev.weir.policy.Veil;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Names;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The database that {@code clients} are read from. */
final class SqlSection {
  private static final Field<String> URL =
      Field.of(
              "url",
              ScalarType.of(
                      "a JDBC URL",
                      "jdbc:postgresql://db/shop",
                      Schema.anyScalar(),
                      SqlSection::url)
                  .located()
                  .then(SqlSection::shipped),
              "The database. PostgreSQL's driver is included.")
          .required();
  private static final Field<String> USER =
      Field.of("user", ScalarType.TEXT, "Whom to connect as.").mistakenFor("username");
  private static final Field<String> PASSWORD =
      Field.of("password", ScalarType.TEXT, "That user's password.");
  private static final Field<String> QUERY =
      Field.of(
              "query",
              ScalarType.TEXT,
              "Gives `client_id`, and any of `plan`, `base_limit`, `weight`, `priority` and `api_key_hash` or `key_hash`.")
          .required();
  private static final Field<Duration> EVERY =
      Field.of("every", Durations.POSITIVE, "The pause between reads.")
          .orElse("30s")
          .mistakenFor("interval", "refresh");
  private static final Field<List<Located<String>>> BASE_LIMIT_FOR =
      Field.of(
          "base_limit_for",
          Names.ANY.located().zeroOrMore(),
          "The full names of the limits whose count `base_limit` replaces. The default is every rate limit `per: client`.");

  static final Field<Values> SQL =
      Field.of(
              "sql",
              new Section(
                  "client table",
                  "'sql'",
                  "Clients that are read from a database. `known` wins over a row.",
                  List.of(URL, USER, PASSWORD, QUERY, EVERY, BASE_LIMIT_FOR)),
              "Reads more clients from a database.")
          .mistakenFor("database", "jdbc");

  private SqlSection() {}

  static Clients.@Nullable Sql sql(Values clients, Limits limits, boolean whole) {
    Values sql = clients.find(SQL);
    if (sql == null) {
      return null;
    }
    return new Clients.Sql(
        sql.get(URL, ""),
        sql.find(USER),
        sql.find(PASSWORD),
        sql.get(QUERY, ""),
        sql.get(EVERY),
        baseLimitFor(sql, limits, whole),
        Veil.over(sql.slot().references(), List.of(sql.get(URL, ""), sql.get(USER, ""))));
  }

  private static Set<String> baseLimitFor(Values sql, Limits limits, boolean whole) {
    Set<String> fitting = new LinkedHashSet<>();
    Set<Period> periods = new HashSet<>();
    for (Limits.Declared declared : limits.byName().values()) {
      Limit limit = declared.limit();
      if (ClientsSection.isPerClient(limit) && limit.algorithm() != Algorithm.IN_FLIGHT) {
        fitting.add(limit.fullName());
        periods.add(limit.rate().period());
      }
    }
    if (!sql.has(BASE_LIMIT_FOR)) {
      if (periods.size() > 1) {
        sql.slot()
            .warn(
                "a row's base_limit would replace the count of each of %s, whose periods differ; choose with 'base_limit_for'"
                    .formatted(String.join(", ", fitting)));
      }
      return Set.copyOf(fitting);
    }
    Set<String> chosen = new HashSet<>();
    for (Located<String> name : sql.get(BASE_LIMIT_FOR, List.of())) {
      chosen.add(name.value());
      if (!fitting.contains(name.value()) && whole && limits.isWhole()) {
        name.slot().error(Names.unknown("per-client rate limit", name, fitting));
      }
    }
    return Set.copyOf(chosen);
  }

  /** No cause repeats the URL, which may hold a password. */
  private static String url(String text) {
    if (!text.matches("jdbc:\\w+:.+") || text.matches("jdbc:postgresql://[^?]*@.*")) {
      throw new IllegalArgumentException(
          "expected a URL such as jdbc:postgresql://db/shop, with 'user' and 'password' beside it");
    }
    return text;
  }

  private static String shipped(Located<String> url) {
    if (!url.value().startsWith("jdbc:postgresql:")) {
      url.slot().warn("only PostgreSQL's driver is included; this one must be on the class path");
    }
    return url.value();
  }
}
