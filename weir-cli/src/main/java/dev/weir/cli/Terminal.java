package dev.weir.cli;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;

/**
 * What a command may touch of its process. Commands use nothing from {@link System}, so that tests
 * can run them side by side in one JVM. Both outputs write UTF-8.
 */
record Terminal(InputStream in, PrintStream out, PrintStream err, Map<String, String> env) {}
