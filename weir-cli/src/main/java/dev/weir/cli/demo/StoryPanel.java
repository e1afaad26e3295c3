package dev.weir.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.json.StructuredOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Tells the demo's story on the dashboard. */
public final class StoryPanel {
  record StoryChapter(String title, String text) {}

  private volatile AdminResponse story = AdminResponse.problem(404, "The story has not begun.");

  public StoryPanel(Gateway gateway) {
    gateway.adminPaths().read("GET", "/api/story", request -> story);
    gateway.dashboard().addPanel("story", resource("story.js"), resource("story.css"));
  }

  /** Lists these chapters, with the text of the one at this index. */
  void show(List<StoryChapter> chapters, int at) {
    List<StructuredOutput> all =
        chapters.stream()
            .map(one -> new StructuredOutput().with("title", one.title()).with("text", one.text()))
            .toList();
    story = AdminResponse.json(new StructuredOutput().with("chapters", all).with("at", at));
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(StoryPanel.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
