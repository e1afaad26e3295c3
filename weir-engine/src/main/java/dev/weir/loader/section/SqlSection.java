package dev.weir.loader.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.plugin.clients.ClientSource;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.Redactor;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The database that {@code clients} are read from. */
final class SqlSection {
  private static final SettingKey<String> URL =
      SettingKey.of(
              "url",
              ScalarSettingType.of(
                      "a JDBC URL",
                      "jdbc:postgresql://db/shop",
                      JsonSchemaBuilder.anyScalar(),
                      SqlSection::url)
                  .located()
                  .then(SqlSection::shipped),
              "The database. PostgreSQL's driver is included.")
          .required();
  private static final SettingKey<String> USER =
      SettingKey.of("user", ScalarSettingType.TEXT, "The database user.").mistakenFor("username");
  private static final SettingKey<String> PASSWORD =
      SettingKey.of("password", ScalarSettingType.TEXT, "That user's password.");
  private static final SettingKey<String> QUERY =
      SettingKey.of(
              "query",
              ScalarSettingType.TEXT,
              "Gives `client_id`, and any of `plan`, `base_limit`, `weight`, `priority` and `api_key_hash` or `key_hash`.")
          .required();
  private static final SettingKey<Duration> EVERY =
      SettingKey.of("every", DurationTypes.POSITIVE, "The pause between reads.")
          .orElse("30s")
          .mistakenFor("interval", "refresh");
  private static final SettingKey<List<ValueWithPosition<String>>> BASE_LIMIT_FOR =
      SettingKey.of(
          "base_limit_for",
          NameTypes.ANY.located().zeroOrMore(),
          "The full names of the limits whose count `base_limit` replaces. The default is every rate limit `per: client`.");

  static final SettingKey<SectionValues> SQL =
      SettingKey.of(
              "sql",
              new SectionSettingType(
                  "client table",
                  "'sql'",
                  "Clients that are read from a database. `known` wins over a row.",
                  List.of(URL, USER, PASSWORD, QUERY, EVERY, BASE_LIMIT_FOR)),
              "Reads more clients from a database.")
          .mistakenFor("database", "jdbc");

  private SqlSection() {}

  static ClientSettings.@Nullable SqlSettings sql(
      SectionValues clients, LimitIndex limits, boolean whole) {
    SectionValues sql = clients.find(SQL);
    if (sql == null) {
      return null;
    }
    return new ClientSettings.SqlSettings(
        sql.get(URL, ""),
        sql.find(USER),
        sql.find(PASSWORD),
        sql.get(QUERY, ""),
        sql.get(EVERY),
        baseLimitFor(sql, limits, whole),
        Redactor.over(sql.slot().references(), List.of(sql.get(URL, ""), sql.get(USER, ""))));
  }

  private static Set<String> baseLimitFor(SectionValues sql, LimitIndex limits, boolean whole) {
    Set<String> fitting = new LinkedHashSet<>();
    Set<Period> periods = new HashSet<>();
    for (LimitIndex.DeclaredLimit declared : limits.byName().values()) {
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
    for (ValueWithPosition<String> name : sql.get(BASE_LIMIT_FOR, List.of())) {
      chosen.add(name.value());
      if (!fitting.contains(name.value()) && whole && limits.isWhole()) {
        name.slot().error(NameTypes.unknown("per-client rate limit", name, fitting));
      }
    }
    return Set.copyOf(chosen);
  }

  /** No cause repeats the URL, which may hold a password. */
  private static String url(String text) {
    boolean valid =
        text.startsWith("jdbc:")
            ? text.matches("jdbc:\\w+:.+") && !text.matches("jdbc:postgresql://[^?]*@.*")
            : !text.regionMatches(true, 0, "jdbc:", 0, 5)
                && InstalledProviders.find(ClientSource.class, text) != null;
    if (!valid) {
      throw new IllegalArgumentException(
          "expected a URL such as jdbc:postgresql://db/shop, with 'user' and 'password' beside it");
    }
    return text;
  }

  private static String shipped(ValueWithPosition<String> url) {
    if (url.value().startsWith("jdbc:") && !url.value().startsWith("jdbc:postgresql:")) {
      url.slot().warn("only PostgreSQL's driver is included; this one must be on the class path");
    }
    return url.value();
  }
}
