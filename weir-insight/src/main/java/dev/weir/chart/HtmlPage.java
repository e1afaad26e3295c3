package dev.weir.chart;

import dev.weir.report.ReportTable;
import java.util.List;

/** An HTML page, built from top to bottom. Every string given to it is shown as text. */
public final class HtmlPage {
  private static final String HEAD =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <style>
      :root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --rule: #dde1e6;
        --blue: #1668c4; --orange: #c76a00; --green: #1c8449; --red: #d1242f; --purple: #8250df; --grey: #69727d }
      @media (prefers-color-scheme: dark) { :root { --paper: #14181d; --ink: #e3e8ee; --rule: #333b45;
        --blue: #62a8f7; --orange: #f0a23c; --green: #4cc27f; --red: #ff7070; --purple: #b692f6; --grey: #98a2ae } }
      body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif;
        background: var(--paper); color: var(--ink); overflow-wrap: anywhere }
      h2 { margin-top: 2rem; font-size: 1.2rem }
      table { margin: 1rem 0; border-collapse: collapse; font-variant-numeric: tabular-nums }
      th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--rule); text-align: left }
      .number { text-align: right; white-space: nowrap }
      figure { margin: 1.5rem 0 }
      figcaption span { margin-left: 1rem; white-space: nowrap }
      svg { width: 100%; height: auto }
      svg text { font-size: 12px; fill: var(--grey) }
      .grid { stroke: var(--rule) }
      .line { fill: none; stroke: currentColor; stroke-width: 1.2; stroke-linejoin: round; stroke-linecap: round }
      .marks { stroke: currentColor; stroke-width: 5; stroke-linecap: round }
      .band { fill: currentColor; opacity: .22 }
      .stack { fill: currentColor; opacity: .8 }
      .blue { color: var(--blue) } .orange { color: var(--orange) } .green { color: var(--green) }
      .red { color: var(--red) } .purple { color: var(--purple) } .grey { color: var(--grey) }
      </style>
      """;

  private final StringBuilder html = new StringBuilder(HEAD);

  public HtmlPage(String title) {
    element("title", title);
    element("h1", title);
  }

  public HtmlPage heading(String text) {
    return element("h2", text);
  }

  public HtmlPage paragraph(String text) {
    return element("p", text);
  }

  public HtmlPage list(List<String> items) {
    html.append("<ul>\n");
    items.forEach(item -> element("li", item));
    html.append("</ul>\n");
    return this;
  }

  /** One with no rows is left out. */
  public HtmlPage table(ReportTable table) {
    if (!table.rows().isEmpty()) {
      html.append("<table>\n");
      row("th", table.heading(), table.textColumns());
      table.rows().forEach(row -> row("td", row, table.textColumns()));
      html.append("</table>\n");
    }
    return this;
  }

  public HtmlPage chart(TimeChart chart) {
    html.append(chart.toHtml());
    return this;
  }

  public HtmlPage chart(BarChart chart) {
    html.append(chart.toHtml());
    return this;
  }

  public String toHtml() {
    return html + "</html>\n";
  }

  private void row(String tag, List<String> cells, int textColumns) {
    html.append("<tr>");
    for (int i = 0; i < cells.size(); i++) {
      String style = i < textColumns ? "" : " class=\"number\"";
      html.append("<%s%s>%s</%s>".formatted(tag, style, escape(cells.get(i)), tag));
    }
    html.append("</tr>\n");
  }

  private HtmlPage element(String tag, String text) {
    html.append("<%s>%s</%s>\n".formatted(tag, escape(text), tag));
    return this;
  }

  /** Safe between tags and in a double-quoted attribute. */
  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
