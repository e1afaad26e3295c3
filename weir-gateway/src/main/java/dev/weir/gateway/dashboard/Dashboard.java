package dev.weir.gateway.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.admin.AdminRouter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The dashboard's files, which say nothing of a gateway. */
public final class Dashboard {
  /** Trusted types make the browser refuse any string as markup, so a client's text stays text. */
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

  private final Map<String, AdminResponse> panelFiles = new ConcurrentHashMap<>();

  private final List<String> panels = new CopyOnWriteArrayList<>();

  public Dashboard(AdminRouter paths) {
    paths.page("/", request -> file("index.html"));
    paths.page("/dashboard/*", request -> named(request.name()));
  }

  /**
   * Shows a panel above every view, in pages that are opened from now on. Anyone may fetch these
   * texts, so the panel reads its data from a path that it adds to the admin port.
   *
   * @param name lower-case letters
   * @param script a module, served as {@code panels/NAME.js}. It exports {@code poll()}, which is
   *     awaited with each refresh, and {@code draw()}
   */
  public void addPanel(String name, String script, String style) {
    panelFiles.put("panels/" + name + ".js", text("js", script));
    panelFiles.put("panels/" + name + ".css", text("css", style));
    panels.add(name);
  }

  private AdminResponse named(String name) {
    return switch (name) {
      case "panels.js" ->
          text(
              "js",
              eachPanel("import * as _%s from './panels/%s.js';")
                  + "export const panels = ["
                  + eachPanel("_%s,")
                  + "];");
      case "panels.css" -> text("css", eachPanel("@import 'panels/%s.css';"));
      default -> {
        AdminResponse panel = panelFiles.get(name);
        if (panel != null) {
          yield panel;
        }
        yield FILE.matcher(name).matches() ? file(LIBRARIES.getOrDefault(name, name)) : MISSING;
      }
    };
  }

  private String eachPanel(String template) {
    return panels.stream().map(name -> template.replace("%s", name)).collect(Collectors.joining());
  }

  private static AdminResponse text(String extension, String text) {
    return served(requireNonNull(TYPES.get(extension)), text.getBytes(UTF_8));
  }

  private static AdminResponse served(String type, byte[] content) {
    return AdminResponse.of(200, type, content)
        .with("Content-Security-Policy", CONTENT_POLICY)
        .with("X-Frame-Options", "DENY")
        .with("Cross-Origin-Resource-Policy", "same-origin")
        .with("Referrer-Policy", "same-origin");
  }

  private static AdminResponse file(String resource) {
    String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
    try (InputStream in = Dashboard.class.getResourceAsStream(resource)) {
      return in == null || type == null ? MISSING : served(type, in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
