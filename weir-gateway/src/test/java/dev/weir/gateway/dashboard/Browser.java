package dev.weir.gateway.dashboard;

import dev.weir.gateway.kit.Chromium;
import dev.weir.testkit.Await;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.AddHasCdp;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.remote.HttpCommandExecutor;
import org.openqa.selenium.remote.RemoteExecuteMethod;
import org.openqa.selenium.remote.RemoteWebDriver;
import org.openqa.selenium.remote.http.HttpClient;
import tools.jackson.databind.json.JsonMapper;

/** The installed Chromium, used as a person would: by the words on the page. Every step waits. */
final class Browser implements AutoCloseable {
  /** An open dialog covers the page. */
  private static final String WITHIN = "(//dialog[last()] | //body[not(.//dialog)])";

  private final ChromeDriverService service;
  private final RemoteWebDriver driver;

  Browser() throws IOException {
    service = new ChromeDriverService.Builder().usingDriverExecutable(find("chromedriver")).build();
    service.start();
    ChromeOptions options = new ChromeOptions().setBinary(find("chromium"));
    options.addArguments(Chromium.flags());
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL"));
    HttpClient http = HttpClient.Factory.createDefault().createClient(service.getUrl());
    driver =
        new RemoteWebDriver(
            new HttpCommandExecutor(
                http, new AddHasCdp().getAdditionalCommands(), service.getUrl()),
            options);
  }

  private static File find(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not installed; run scripts/test"));
  }

  RemoteWebDriver driver() {
    return driver;
  }

  void screen(int width, String scheme) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    devTools(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  private void devTools(String command, Map<String, Object> parameters) {
    new AddHasCdp()
        .getImplementation(driver.getCapabilities(), new RemoteExecuteMethod(driver))
        .executeCdpCommand(command, parameters);
  }

  Object run(String script) {
    return driver.executeScript(script);
  }

  /** Waits until the page shows all of these. */
  void sees(String... words) {
    seesIn("body", words);
  }

  void seesInCard(String title, String... words) {
    seesIn("section[aria-label='" + title + "']", words);
  }

  void seesIn(String selector, String... words) {
    until(
        selector + " shows " + List.of(words),
        () -> Arrays.stream(words).allMatch(text(selector)::contains));
  }

  void seesNo(String words) {
    until(words + " is gone", () -> !text("body").contains(words));
  }

  /** With each run of white space as one space. */
  String text(String selector) {
    Object text =
        driver.executeScript("return document.querySelector(arguments[0])?.innerText", selector);
    return String.valueOf(text).replaceAll("\\s+", " ");
  }

  /** Clicks the first button or link with this text or label. */
  void click(String label) {
    String path = "//*[self::button or self::a][normalize-space()='%s' or @aria-label='%1$s']";
    until(
        label + " can be clicked",
        () -> {
          driver.findElement(By.xpath(WITHIN + path.formatted(label))).click();
          return true;
        });
  }

  /** Answers the open dialog, and waits for it to close. */
  void confirm(String action) {
    until("a dialog opens", () -> count("dialog") > 0);
    WebElement dialog = driver.findElement(By.cssSelector("dialog:last-of-type"));
    click(action);
    until("the dialog closes", () -> !driver.findElements(By.tagName("dialog")).contains(dialog));
  }

  WebElement field(String label) {
    String path = "//*[@aria-label='%s' or preceding-sibling::span[.='%1$s']]";
    By by = By.xpath(WITHIN + path.formatted(label));
    until("there is a field " + label, () -> driver.findElement(by).isDisplayed());
    return driver.findElement(by);
  }

  /** Types in place of what a field holds. */
  void fill(String label, String text) {
    field(label).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text);
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  WebElement focused() {
    return driver.switchTo().activeElement();
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** What the console has had since this was last asked. */
  List<String> console() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** The URLs that pages have requested since this was last asked. */
  List<String> requests() {
    return driver.manage().logs().get("performance").getAll().stream()
        .map(entry -> JsonMapper.shared().readTree(entry.getMessage()).get("message"))
        .filter(event -> event.get("method").asString().equals("Network.requestWillBeSent"))
        .map(event -> event.at("/params/request/url").asString())
        .filter(url -> !url.startsWith("data:"))
        .toList();
  }

  void until(String what, BooleanSupplier done) {
    try {
      Await.until(
          what,
          () -> {
            try {
              return done.getAsBoolean();
            } catch (WebDriverException notYet) {
              return false;
            }
          });
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + "\npage: " + text("body") + "\n" + console(), e);
    }
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.stop();
    }
  }
}
