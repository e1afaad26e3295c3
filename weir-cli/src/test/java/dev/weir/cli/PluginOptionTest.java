package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Setting;
import dev.weir.plugin.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginOptionTest {
  private static final String SERVICE = "META-INF/services/dev.weir.plugin.FilterFactory";

  @TempDir Path folder;
  private String policy;

  /** On the class path, but a plugin only once a jar lists it. */
  public static final class Greeting implements FilterFactory {
    @Override
    public String name() {
      return "greeting";
    }

    @Override
    public List<Setting<?>> settings() {
      return List.of(
          Setting.number("times", "How often."), Setting.secret("key", "A key.").optional());
    }

    @Override
    public Filter create(Settings settings) {
      return new Filter() {};
    }
  }

  @BeforeEach
  void writePolicy() throws IOException {
    policy = policyWith("{ times: 2, key: hunter2 }");
  }

  @Test
  void checkExplainAndSchemaKnowAPluginsFilter() throws IOException {
    String plugins = jar(SERVICE, Greeting.class.getName());

    assertThat(Run.weir("check", "--plugins", plugins, policy).status()).isZero();
    assertThat(Run.weir("explain", "--plugins", plugins, policy, "GET", "/a").out())
        .contains("greeting")
        .doesNotContain("hunter2");
    assertThat(Run.weir("schema", "--plugins", plugins).out()).contains("greeting", "How often.");
    assertThat(Run.weir("check", policy).err()).contains(":3:", "load its jar with --plugins DIR");
  }

  @Test
  void aBadSettingIsReportedAtItsLine() throws IOException {
    Run run =
        Run.weir(
            "check",
            "--plugins",
            jar(SERVICE, Greeting.class.getName()),
            policyWith("{ time: 2 }"));

    assertThat(run.err()).contains("weir.yaml:3:", "times");
  }

  @Test
  void aFolderThatCannotBeLoadedGivesOneLine() throws IOException {
    assertRefused(folder.resolve("absent").toString(), "absent does not exist");
    assertRefused(jar("README", "text"), "lists a plugin");
    assertRefused(jar(SERVICE, "example.Misspelled"), "example.Misspelled not found");
    Files.writeString(folder.resolve("p.jar"), "<html>");
    assertRefused(folder.toString(), "p.jar cannot be read as a jar");
  }

  private void assertRefused(String plugins, String cause) {
    Run run = Run.weir("check", "--plugins", plugins, policy);
    assertThat(run.status()).isOne();
    assertThat(run.err()).contains(cause).hasLineCount(1);
  }

  private String policyWith(String settings) throws IOException {
    String text =
        "routes:\n  a: { path: /**, to: 'http://127.0.0.1:9' }\nfilters: { greeting: %s }\n";
    return Files.writeString(folder.resolve("weir.yaml"), text.formatted(settings)).toString();
  }

  private String jar(String entry, String text) throws IOException {
    Path plugins = Files.createTempDirectory(folder, "plugins");
    try (ZipOutputStream out =
        new ZipOutputStream(Files.newOutputStream(plugins.resolve("p.jar")))) {
      out.putNextEntry(new ZipEntry(entry));
      out.write(text.getBytes(UTF_8));
    }
    return plugins.toString();
  }
}
