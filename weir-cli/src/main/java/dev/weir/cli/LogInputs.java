package dev.weir.cli;

import dev.weir.log.LogSource;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** The logs that a command was given, open, with a progress bar over their bytes on a terminal. */
final class LogInputs implements AutoCloseable {
  /** An open log takes some 200 KB, and ALB writes one for each node every five minutes. */
  private static final int MOST_KEPT_OPEN = 32;

  private static final int BAR_WIDTH = 78;
  private static final int FILE_TYPE = 0170000;
  private static final int CHARACTER_DEVICE = 0020000;

  private final Terminal terminal;
  private final List<InputStream> files = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();
  private long totalBytes;
  private boolean endless;
  private @Nullable ProgressBar bar;

  LogInputs(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Opens each name; {@code -} is standard input. */
  List<LogSource> open(List<String> names) {
    List<LogSource> sources = new ArrayList<>();
    for (String name : names) {
      if (!seen.add(Path.of(name).toAbsolutePath().normalize())) {
        throw new BadInputException(name + ": it is given twice, so it would be counted twice");
      }
      boolean piped = name.equals("-");
      endless |= piped;
      sources.add(
          piped
              ? new LogSource("stdin", new ProgressInputStream(terminal.in()))
              : file(name, names.size() > MOST_KEPT_OPEN));
    }
    if (errorIsTerminal()) {
      bar =
          new ProgressBarBuilder()
              .setTaskName("Reading")
              .setInitialMax(endless ? -1 : totalBytes)
              .setUnit("MB", 1 << 20)
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(200)
              .setConsumer(new ConsoleProgressBarConsumer(terminal.err(), BAR_WIDTH))
              .clearDisplayOnFinish()
              .build();
    }
    return sources;
  }

  private LogSource file(String name, boolean oneOfMany) {
    Path path = Path.of(name);
    try {
      InputStream in = Files.newInputStream(path);
      totalBytes += Files.size(path);
      endless |= !Files.isRegularFile(path);
      if (oneOfMany && Files.isRegularFile(path)) {
        in.close();
        return new LogSource(name, () -> new ProgressInputStream(Files.newInputStream(path)), true);
      }
      files.add(in);
      return new LogSource(name, new ProgressInputStream(in));
    } catch (NoSuchFileException e) {
      throw new BadInputException(name + ": there is no such file");
    } catch (AccessDeniedException e) {
      throw new BadInputException(name + ": cannot be read: permission denied");
    } catch (IOException e) {
      throw new BadInputException(name + ": cannot be read: " + e.getMessage());
    }
  }

  /**
   * {@code System.console} speaks only of standard input and output, which are often redirected.
   */
  private boolean errorIsTerminal() {
    try {
      return !terminal.env().getOrDefault("TERM", "dumb").equals("dumb")
          && ((int) Files.getAttribute(Path.of("/dev/stderr"), "unix:mode") & FILE_TYPE)
              == CHARACTER_DEVICE;
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
    try {
      for (InputStream in : files) {
        in.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class ProgressInputStream extends FilterInputStream {
    ProgressInputStream(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = in.read(buffer, offset, length);
      if (bar != null && count > 0) {
        bar.stepBy(count);
      }
      return count;
    }
  }
}
