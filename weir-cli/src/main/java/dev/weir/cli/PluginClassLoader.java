package dev.weir.cli;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * Loads the plugins' jars. A library among them is preferred to Weir's own copy, so that a plugin
 * gets the version that it was built with.
 */
final class PluginClassLoader extends URLClassLoader {
  /** What a plugin and Weir must have the same classes of. */
  private static final List<String> SHARED =
      List.of("dev.weir.plugin.", "org.slf4j.", "java.", "javax.xml.", "org.w3c.", "org.xml.");

  static {
    registerAsParallelCapable();
  }

  PluginClassLoader(URL[] jars, ClassLoader parent) {
    super("plugins", jars, parent);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      if (findLoadedClass(name) == null
          && SHARED.stream().noneMatch(name::startsWith)
          && findResource(name.replace('.', '/') + ".class") != null) {
        return findClass(name);
      }
      return super.loadClass(name, resolve);
    }
  }
}
