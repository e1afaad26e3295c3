package dev.weir.loader.section;

import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RequestAttributeTypes;
import dev.weir.policy.ResponseCostSource;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A limit's {@code cost}: a number, or a reservation and where the real cost is read. */
final class CostSection {
  /** What a request is charged when it starts, and what corrects that. */
  record CostRule(long first, @Nullable ResponseCostSource settle) {}

  private static final String FORMS = "'header:NAME' or 'json:POINTER'";

  private static final SettingKey<Long> RESERVE =
      SettingKey.of(
              "reserve",
              NumberTypes.count(0, Rate.MAX_COUNT),
              "What a call is charged when it starts, and keeps if its usage is unknown. 0 charges afterwards: it holds just 1, so that a spent budget refuses.")
          .required()
          .mistakenFor("estimate");
  private static final SettingKey<ResponseCostSource> SETTLE =
      SettingKey.of(
              "settle",
              ScalarSettingType.of(
                  FORMS, "", JsonSchemaBuilder.matching("header:.+|json:.+"), CostSection::usage),
              "Where the response gives the real cost: a header or trailer, or a field of its JSON or of its events.")
          .required()
          .mistakenFor("usage", "from");

  static final SettingType<CostRule> TYPE =
      NumberTypes.count(1, Rate.MAX_COUNT)
          .then(count -> new CostRule(count, null))
          .or(
              new SectionSettingType(
                      "cost",
                      "a cost",
                      "A cost that is known only from the response, such as an LLM's tokens.",
                      List.of(RESERVE, SETTLE))
                  .then(CostSection::reserved));

  private CostSection() {}

  private static CostRule reserved(SectionValues values) {
    return new CostRule(Math.max(1, values.get(RESERVE, 1L)), values.find(SETTLE));
  }

  private static ResponseCostSource usage(String text) {
    String[] parts = text.split(":", 2);
    String name = parts.length > 1 ? parts[1].strip() : "";
    String kind = name.isEmpty() ? "" : parts[0].strip().toLowerCase(Locale.ROOT);
    return switch (kind) {
      case "header" ->
          new ResponseCostSource(
              ResponseCostSource.UsageLocation.HEADER,
              HttpTypes.token(name, "header").toLowerCase(Locale.ROOT));
      case "json" ->
          new ResponseCostSource(
              ResponseCostSource.UsageLocation.JSON, RequestAttributeTypes.pointer(name));
      default ->
          throw new IllegalArgumentException(
              "'" + text + "' is not " + FORMS + ", such as json:/usage/total_tokens");
    };
  }
}
