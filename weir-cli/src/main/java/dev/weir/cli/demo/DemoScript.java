package dev.weir.cli.demo;

import static dev.weir.cli.demo.DemoClients.SCRAPER;
import static dev.weir.cli.demo.DemoClients.SHOPPER;

import dev.weir.cli.demo.StoryPanel.StoryChapter;
import java.io.IOException;
import java.io.PrintStream;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;

/** Makes things happen to the shop, says so in the terminal and on the page, and shows answers. */
public final class DemoScript {
  private static final List<StoryChapter> CHAPTERS =
      List.of(
          new StoryChapter(
              "Normal traffic", "Shoppers browse and buy, and every request succeeds."),
          new StoryChapter(
              "A scraper", "One address floods /products. It gets 429, and no shopper notices."),
          new StoryChapter(
              "A failing backend",
              "Checkout fails. Its breaker opens, and Weir responds 503 at once to protect it."),
          new StoryChapter(
              "Fallbacks", "Stock fails too, but its clients get the last good response instead."),
          new StoryChapter(
              "Recovery",
              "The scraper leaves and the backend is fixed. Probes close the breakers."),
          new StoryChapter(
              "Your turn",
              "Shoppers keep coming. Try a switch, or edit the policy: it is a copy."));

  private static final String FROM_THE_SHOP = "200 from the shop";
  private static final long RETRY_MILLIS = 100;

  /** A switch or an edit may keep an answer from ever coming. */
  private static final int MAX_TRIES = 100;

  private final DemoShop shop;
  private final DemoClients crowd;
  private final StoryPanel panel;
  private final PrintStream out;
  private final Duration pace;

  /** The pace is how long each chapter goes on once it has made its point. */
  public DemoScript(
      DemoShop shop, DemoClients crowd, StoryPanel panel, PrintStream out, Duration pace) {
    this.shop = shop;
    this.crowd = crowd;
    this.panel = panel;
    this.out = out;
    this.pace = pace;
  }

  public void play() throws InterruptedException {
    begin(0);
    shop.breakOnly();
    show(SHOPPER, "GET", "/products", FROM_THE_SHOP);
    show(SHOPPER, "GET", "/stock/kettle", FROM_THE_SHOP);

    moveOnTo(1);
    crowd.scraping(true);
    show(SCRAPER, "GET", "/products", "429 from Weir");
    show(SHOPPER, "GET", "/products", FROM_THE_SHOP);

    moveOnTo(2);
    shop.breakOnly("checkout");
    show(SHOPPER, "POST", "/checkout", "503 from Weir");
    awaitOpenForEveryone("POST", "/checkout");

    moveOnTo(3);
    shop.breakOnly("checkout", "stock");
    show(SHOPPER, "GET", "/stock/kettle", "200 from the cache fallback");

    moveOnTo(4);
    crowd.scraping(false);
    shop.breakOnly();
    show(SHOPPER, "POST", "/checkout", FROM_THE_SHOP);
    show(SHOPPER, "GET", "/stock/kettle", FROM_THE_SHOP);
  }

  public void invite(String dashboardLink) throws InterruptedException {
    moveOnTo(5);
    String gateway = crowd.gateway();
    out.println("   " + dashboardLink);
    out.println("   curl -i " + gateway + "/products         # six times, for a 429");
    out.println("   curl -i " + gateway + "/stock/kettle");
    out.println("   curl -X POST " + gateway + "/break       # and /mend");
    out.println("   curl -X POST " + gateway + "/again       # plays the story again");
    out.println("   Ctrl-C stops the demo.");
  }

  private void moveOnTo(int chapter) throws InterruptedException {
    Thread.sleep(pace.toMillis());
    begin(chapter);
  }

  private void begin(int at) {
    StoryChapter chapter = CHAPTERS.get(at);
    panel.show(CHAPTERS, at);
    out.println("\n" + (at + 1) + ". " + chapter.title() + ". " + chapter.text());
  }

  /**
   * Repeats a request until this answer comes, and prints each answer that differs from the last.
   */
  private void show(String client, String method, String path, String awaited)
      throws InterruptedException {
    String last = "";
    for (int tries = 0; tries < MAX_TRIES && !last.equals(awaited); tries++) {
      Thread.sleep(tries == 0 ? 0 : RETRY_MILLIS);
      String summary;
      String wait = "";
      try {
        HttpResponse<Void> response = crowd.ask(client, method, path);
        summary = response.statusCode() + " from " + source(response.headers());
        wait =
            response.headers().firstValue("Retry-After").map(", Retry-After: "::concat).orElse("");
      } catch (IOException e) {
        summary = "no response";
      }
      if (!summary.equals(last)) {
        out.printf("   %-13s %-18s %s%s%n", client, method + " " + path, summary, wait);
      }
      last = summary;
    }
  }

  /** A breaker that one client trips opens for that client alone, so others must fail too. */
  private void awaitOpenForEveryone(String method, String path) throws InterruptedException {
    for (int newcomer = 1; newcomer <= MAX_TRIES; newcomer++) {
      try {
        HttpResponse<Void> response = crowd.ask("198.18.0." + newcomer, method, path);
        if (response.statusCode() == 503
            && response.headers().firstValue(DemoShop.MARK).isEmpty()) {
          return;
        }
      } catch (IOException e) {
        return;
      }
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private static String source(HttpHeaders headers) {
    return headers
        .firstValue("Weir-Fallback")
        .map(kind -> "the " + kind + " fallback")
        .orElse(headers.firstValue(DemoShop.MARK).isPresent() ? "the shop" : "Weir");
  }
}
