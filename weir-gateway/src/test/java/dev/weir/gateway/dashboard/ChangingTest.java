package dev.weir.gateway.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;

class ChangingTest extends DashboardFixture {
  private static final String NEW_LIMIT = "limits: { all: { rate: 1/h } }";

  @Test
  void aSwitchAsksForTheTokenThenForConfirmationAndExpires() throws Exception {
    serve(SHOP);
    open("routes");
    page.click("Switch off: route search");
    page.fill("Token", "wrong" + Keys.ENTER);
    page.seesIn("dialog", "That is not the admin token.");
    page.fill("Token", " " + TOKEN + " " + Keys.ENTER);
    page.seesIn("dialog", "Switch off: route search?", "This applies to this node alone.");
    // A stray Enter lands on Cancel.
    page.press(Keys.ENTER);
    page.seesNo("For how long");
    assertThat(overrides()).isEmpty();

    assertThat(page.focused().getAccessibleName()).isEqualTo("Switch off: route search");
    page.press(Keys.ENTER);
    page.confirm("Switch off");
    assertThat(ask("GET /search").status()).isEqualTo(503);
    page.sees("search Off");
    assertThat(page.focused().getText()).isEqualTo("Lift override");
    page.click("Overview");
    page.sees("The route search is switched off", "It ends in 30 min.");
    passTimeUntil(Duration.ofMinutes(10), () -> ask("GET /search").status() == 200);
    page.seesNo("It ends in");

    page.click("Lock");
    page.seesIn(".tools", "Unlock");
    assertThat(page.run("return sessionStorage.length + localStorage.length")).isEqualTo(0L);
  }

  @Test
  void aBreakerIsHeldOpenOrClosedAndLetGo() throws Exception {
    serve(SHOP);
    openUnlocked("route?name=stock");
    page.click("Hold open");
    page.field("For how long").sendKeys("Until");
    page.confirm("Hold open");
    assertThat(ask("GET /stock").header("Weir-Fallback")).isEqualTo("respond");
    assertThat(overrides().at("/0/expires_at").isNull()).isTrue();
    page.seesInCard("Breaker", "Held open");
    page.click("Lift override");
    page.confirm("Lift");

    page.click("Hold closed");
    page.confirm("Hold closed");
    backend.answering(500, "down");
    statuses(5, "GET /stock");
    assertThat(backend.requests()).hasSize(5);
    page.seesInCard("Breaker", "Held closed");
  }

  @Test
  void maintenanceHeadsTheFirstScreenUntilItIsEnded() throws Exception {
    serve(SHOP);
    openUnlocked("routes");
    assertThat(page.driver().getCurrentUrl()).doesNotContain("token");
    page.click("Start maintenance");
    page.confirm("Start maintenance");
    assertThat(ask("GET /products").status()).isEqualTo(503);
    page.click("Overview");
    page.seesIn("h1", "Under maintenance");
    page.click("End maintenance");
    page.confirm("Lift");
    assertThat(ask("GET /products").status()).isEqualTo(200);
  }

  @Test
  void limitsChangeModeAndOneCallerIsReset() throws Exception {
    serve(SHOP);
    openUnlocked("limits");
    page.click("Enforce: limit search/trial");
    page.confirm("Enforce");
    page.click("Stop enforcing: limit products/per-ip");
    page.confirm("Stop enforcing");
    assertThat(from("192.0.2.1", 3, "/products")).containsOnly(200);
    assertThat(from("192.0.2.1", 2, "/search")).containsExactly(200, 429);

    page.click("Clients");
    page.fill("Limit", "search/trial");
    page.fill("Key", "192.0.2.1" + Keys.ENTER);
    page.seesInCard("One client", "1 of 1");
    page.click("Reset counters");
    page.confirm("Reset");
    assertThat(from("192.0.2.1", 1, "/search")).containsExactly(200);
  }

  @Test
  void withoutATokenInThePolicyASwitchSaysHowToSetOne() throws Exception {
    serve(PLAIN);
    open("routes");
    page.click("Switch off");
    page.seesIn("dialog", "This gateway is read-only", "ADMIN_TOKEN");
  }

  @Test
  void whereReadingNeedsTheTokenNothingShowsUntilItIsGiven() throws Exception {
    foresee("status of 401");
    serve(SHOP);
    origin = origin.replace("127.0.0.1", "weir.test");
    open("routes");
    page.sees("This gateway is locked");
    page.click("Give the token");
    page.fill("Token", TOKEN + Keys.ENTER);
    page.sees("3 routes");
    page.click("Lock");
    page.seesNo("products");
  }

  @Test
  void anEditShowsItsErrorsThenItsDiffThenAppliesAndRollsBack() throws Exception {
    String original = text(SHOP).replace("\n", "\r\n");
    long newLine = original.lines().count() + 1;
    serveText(original);
    openUnlocked("policy");
    append(NEW_LIMIT.replace("rate", "rtae"));
    page.seesIn(".problems", "Line " + newLine, "rtae");
    assertThat(page.run("return document.querySelector('.mark').style.getPropertyValue('--line')"))
        .isEqualTo("" + newLine);
    page.click("Review changes");
    page.until("the caret is at the error", () -> page.focused().getTagName().equals("textarea"));
    assertThat(page.count("dialog")).isZero();
    page.click("Discard");
    page.confirm("Discard");

    append(NEW_LIMIT);
    page.click("Routes");
    page.click("Policy");
    page.click("Review changes");
    page.seesIn(".diff .good", "+" + NEW_LIMIT);
    assertThat(page.count(".diff :is(.good, .bad)")).isOne();
    assertThat(Files.readString(file)).isEqualTo(original);
    page.confirm("Apply");
    assertThat(Files.readString(file)).isEqualTo(original + NEW_LIMIT);
    assertThat(statuses(2, "GET /stock")).containsExactly(200, 429);

    page.click("Compare version 1");
    page.seesIn(".diff .bad", "-" + NEW_LIMIT);
    page.confirm("Roll back");
    assertThat(Files.readString(file)).isEqualTo(original);
    assertThat(ask("GET /stock").status()).isEqualTo(200);
    page.until("the editor follows", () -> !typed().contains(NEW_LIMIT));
  }

  @Test
  void aDraftNeitherLosesNorSilentlyUndoesSomebodyElsesChange() throws Exception {
    foresee("status of 412");
    serve(SHOP);
    openUnlocked("policy");
    append(NEW_LIMIT);
    String theirs = text(SHOP).replace("2/min", "7/min");
    Files.writeString(file, theirs);
    page.sees("The policy has changed since you began.");
    page.click("Review changes");
    page.seesIn("dialog", "Apply these changes?");
    page.click("Apply");
    page.seesIn("dialog [role=alert]", "changed");
    assertThat(Files.readString(file)).isEqualTo(theirs);
    page.confirm("Cancel");

    page.click("Keep my draft");
    page.seesNo("since you began");
    page.click("Review changes");
    page.seesIn(".diff", "7/min", NEW_LIMIT);
    page.confirm("Apply");
    assertThat(Files.readString(file)).contains("2/min", NEW_LIMIT);

    Files.writeString(file, text(SHOP) + "rotues: {}\n");
    page.sees("A new policy was rejected", "rotues");
    page.click("Overview");
    page.sees("1 thing is broken", "The last good one is still in use.");
  }

  private void append(String line) {
    page.field("The policy").sendKeys(Keys.chord(Keys.CONTROL, Keys.END), line);
  }

  private String typed() {
    return page.field("The policy").getDomProperty("value");
  }

  private JsonNode overrides() {
    return admin("/api/status").json().get("overrides");
  }
}
