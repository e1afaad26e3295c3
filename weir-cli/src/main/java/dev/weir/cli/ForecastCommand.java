package dev.weir.cli;

import dev.weir.forecast.Backtest;
import dev.weir.forecast.SeriesCsv;
import dev.weir.forecast.SeriesException;
import dev.weir.forecast.TimeSeries;
import dev.weir.loader.value.DurationTypes;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "forecast",
    description = "Back-test and forecast a series, and find what was unusual in it.",
    footer = {
      "",
      "Examples:",
      "  weir forecast requests.csv",
      "  weir forecast requests.csv --horizon 1day --html forecast.html"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ForecastCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "CSV", description = "Rows of time,value; - for standard input.")
  private String file;

  @Option(
      names = "--horizon",
      paramLabel = "DURATION",
      description = "How far ahead to forecast. Default: 1h.")
  private String horizon = "1h";

  @Option(
      names = "--column",
      paramLabel = "NAME",
      description = "The heading of the values, if several columns hold numbers.")
  private @Nullable String column;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The zone of times that name none, such as Europe/Paris. Default: UTC.")
  private @Nullable String zone;

  @Option(names = "--html", paramLabel = "OUT", description = "Also write a page with charts.")
  private @Nullable Path html;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  @Option(names = "--seed", paramLabel = "N", description = "The seed for the LSTM. Default: 1.")
  private long seed = 1;

  @Override
  public Integer call() {
    Terminal terminal = main.terminal();
    Duration ahead =
        OptionConverters.parse(spec, "--horizon", horizon, DurationTypes.POSITIVE::parse);
    ZoneId local =
        zone == null
            ? ZoneOffset.UTC
            : OptionConverters.parse(spec, "--zone", zone, DurationTypes.ZONE::parse);
    HtmlOutputFile page = html == null ? null : new HtmlOutputFile(html, List.of(file));
    List<String> notes = new ArrayList<>();
    TimeSeries series = read(new SeriesCsv(local, column, notes::add), terminal);
    Backtest test;
    try {
      test = Backtest.run(series, ahead, seed);
    } catch (SeriesException e) {
      throw new BadInputException(name() + ": " + e.getMessage());
    }
    terminal.out().print(json ? test.toJson(notes) + "\n" : test.toText(notes));
    terminal.out().flush();
    if (page != null) {
      page.write(test.toHtml(name(), notes));
    }
    return 0;
  }

  private TimeSeries read(SeriesCsv reader, Terminal terminal) {
    try {
      return file.equals("-") ? reader.read(name(), terminal.in()) : reader.read(Path.of(file));
    } catch (SeriesException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  private String name() {
    return file.equals("-") ? "standard input" : file;
  }
}
