package dev.weir.cli;

import static java.util.Objects.requireNonNullElse;

import dev.weir.loader.section.InstalledFilters;
import dev.weir.plugin.FilterFactory;
import java.io.IOException;
import java.net.URL;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** {@code --plugins}, for each command that loads a policy. */
final class PluginOption {
  private static final String NAME = "--plugins";
  private static final String SERVICES = "META-INF/services/dev.weir.plugin.";

  @Option(
      names = NAME,
      paramLabel = "DIR",
      description = "A folder of plugin jars to load. May be repeated.")
  private List<Path> folders = List.of();

  /** Runs the command with its plugins on the context class loader, which its threads inherit. */
  static int execute(ParseResult parsed) {
    List<CommandLine> commands = parsed.asCommandLineList();
    CommandLine command = commands.get(commands.size() - 1);
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try {
      for (Object mixin : command.getMixins().values()) {
        if (mixin instanceof PluginOption option && !option.folders.isEmpty()) {
          option.install(command, thread);
        }
      }
      return new CommandLine.RunLast().execute(parsed);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private void install(CommandLine command, Thread thread) {
    try {
      List<URL> jars = new ArrayList<>();
      for (Path folder : folders) {
        jars.addAll(jarsIn(folder));
      }
      thread.setContextClassLoader(
          new PluginClassLoader(jars.toArray(URL[]::new), thread.getContextClassLoader()));
      InstalledFilters.byName().values().forEach(FilterFactory::settings);
    } catch (IOException e) {
      throw badInput(command, String.valueOf(e.getMessage()));
    } catch (ServiceConfigurationError e) {
      throw badInput(command, e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause()));
    } catch (LinkageError | RuntimeException e) {
      throw badInput(command, "a plugin cannot be loaded: " + requireNonNullElse(e.getCause(), e));
    }
  }

  private static CommandLine.ExecutionException badInput(CommandLine command, String cause) {
    return new CommandLine.ExecutionException(
        command, cause, new BadInputException("weir: " + NAME + ": " + cause));
  }

  private static List<URL> jarsIn(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      throw new IOException(folder + " does not exist");
    }
    List<Path> files;
    try (Stream<Path> all = Files.isDirectory(folder) ? Files.list(folder) : Stream.of(folder)) {
      // macOS leaves hidden files with the same ending beside those that it copies.
      files =
          all.filter(
                  file ->
                      file.equals(folder)
                          || file.getFileName().toString().matches("(?i)[^.].*\\.jar"))
              .sorted()
              .toList();
    } catch (AccessDeniedException e) {
      throw new IOException(folder + " cannot be read: permission denied", e);
    }
    List<URL> jars = new ArrayList<>();
    boolean listsPlugin = false;
    for (Path file : files) {
      try (JarFile jar = new JarFile(file.toFile())) {
        listsPlugin |= jar.stream().anyMatch(entry -> entry.getName().startsWith(SERVICES));
      } catch (IOException e) {
        throw new IOException(file + " cannot be read as a jar: " + e.getMessage(), e);
      }
      jars.add(file.toUri().toURL());
    }
    if (!files.isEmpty() && !listsPlugin) {
      throw new IOException(
          "no jar in "
              + folder
              + " lists a plugin; name its class in the jar's "
              + SERVICES
              + "FilterFactory");
    }
    return jars;
  }
}
