package dev.weir.gateway.dashboard;

import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.admin.AdminRouter;
import dev.weir.json.StructuredOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The dashboard's files, which say nothing of a gateway, and the story that a demo tells in it. */
public final class Dashboard {
  /** Trusted types make the browser refuse any string as markup, so a caller's text stays text. */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  /** No other name is looked for, so that nothing else in the jar can be read. */
  private static final Pattern FILE = Pattern.compile("([a-z]+/)?[a-z]+\\.(js|css|svg)");

  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final Map<String, String> LIBRARIES =
      Map.of("uplot.js", UPLOT + "uPlot.esm.js", "uplot.css", UPLOT + "uPlot.min.css");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");
  private static final AdminResponse MISSING =
      AdminResponse.problem(404, "The dashboard has no such file.");

  /** A part of a story. */
  public record Chapter(String title, String text) {}

  private volatile AdminResponse story = story(List.of(), 0);

  public Dashboard(AdminRouter paths) {
    paths.page("/", request -> file("index.html"));
    paths.page(
        "/dashboard/*",
        request ->
            FILE.matcher(request.name()).matches()
                ? file(LIBRARIES.getOrDefault(request.name(), request.name()))
                : MISSING);
    paths.read("GET", "/api/story", request -> story);
  }

  /** Shows these chapters above every view, with the text of the one at this index. */
  public void narrate(List<Chapter> chapters, int at) {
    story = story(chapters, at);
  }

  private static AdminResponse story(List<Chapter> chapters, int at) {
    List<StructuredOutput> all =
        chapters.stream()
            .map(one -> new StructuredOutput().with("title", one.title()).with("text", one.text()))
            .toList();
    return AdminResponse.json(new StructuredOutput().with("chapters", all).with("at", at));
  }

  private static AdminResponse file(String resource) {
    String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
    try (InputStream in = Dashboard.class.getResourceAsStream(resource)) {
      if (in == null || type == null) {
        return MISSING;
      }
      return AdminResponse.of(200, type, in.readAllBytes())
          .with("Content-Security-Policy", CONTENT_POLICY)
          .with("X-Frame-Options", "DENY")
          .with("Cross-Origin-Resource-Policy", "same-origin")
          .with("Referrer-Policy", "same-origin");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
