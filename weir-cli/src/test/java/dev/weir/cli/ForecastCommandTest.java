package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ForecastCommandTest {
  /** Ten days of hours, each with 100 more than its hour of the day, and one spike. */
  private static final String CSV =
      IntStream.range(0, 240)
          .mapToObj(
              i ->
                  LocalDateTime.of(2024, 1, 1, 0, 0).plusHours(i)
                      + ","
                      + (i == 230 ? 900 : 100 + i % 24))
          .collect(Collectors.joining("\n", "time,requests\n", "\n"));

  @TempDir Path folder;

  @Test
  void jsonGivesEachModelTheChoiceTheForecastAndTheAlarms() {
    Run run =
        Run.weir(
            CSV.getBytes(UTF_8),
            Map.of(),
            "forecast",
            "-",
            "--json",
            "--horizon",
            "90min",
            "--zone",
            "Asia/Tokyo");

    JsonNode report = new JsonMapper().readTree(run.out());
    assertThat(report.get("chosen").asString()).isEqualTo("seasonal-naive");
    assertThat(report.get("backtest").propertyNames())
        .containsExactly("seasonal-naive", "holt-winters", "lstm");
    assertThat(report.at("/reported_on/points").asInt()).isEqualTo(71);
    assertThat(report.at("/backtest/seasonal-naive/mae").asDouble() * 71).isBetween(785.99, 786.01);
    assertThat(report.get("forecast")).hasSize(2);
    assertThat(report.at("/forecast/1/time").asString()).isEqualTo("2024-01-10T16:00:00Z");
    assertThat(report.at("/forecast/1/expected").asDouble()).isEqualTo(101);
    assertThat(report.get("alarms")).hasSize(1);
    assertThat(report.at("/alarms/0/worst/value").asDouble()).isEqualTo(900);
  }

  @Test
  void theTextAndThePageBothMarkTheSpike() throws IOException {
    Path page = folder.resolve("out.html");

    Run run = Run.weir("forecast", file("<b>.csv", CSV), "--html", page.toString());

    assertThat(run.out())
        .contains("seasonal-naive (chosen)", "1 alarm")
        .containsPattern("900 \\| +!");
    assertThat(Files.readString(page)).contains("&lt;b&gt;.csv", "class=\"marks red\" d=\"M");
  }

  @Test
  void badInputIsStatusOneAndBadOptionsAreTwo() throws IOException {
    String few = file("few.csv", "2024-01-01,1\n2024-01-02,2\n");

    assertThat(Run.weir("forecast", few))
        .isEqualTo(new Run(1, "", few + ": has 2 values, and a back-test needs 24.\n"));
    assertThat(Run.weir("forecast", "absent.csv"))
        .isEqualTo(new Run(1, "", "absent.csv: no such file\n"));
    assertThat(Run.weir("forecast", few, "--html", few).err()).contains("it is an input");
    assertThat(Run.weir("forecast", few, "--horizon", "60"))
        .matches(run -> run.status() == 2 && run.err().contains("has no unit"));
    assertThat(Run.weir("forecast", few, "--zone", "Paris").status()).isEqualTo(2);
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }
}
