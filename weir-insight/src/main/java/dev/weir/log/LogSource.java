package dev.weir.log;

import java.io.InputStream;

/** A log's bytes, plain or gzipped, and the name that messages call it. The caller closes it. */
public record LogSource(String name, InputStream bytes) {}
