package dev.weir.gateway.pipeline;

import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Setting;
import dev.weir.plugin.Settings;
import dev.weir.plugin.UpstreamRef;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** The plugin {@code scripted}, which is whichever filter the running test has given it. */
public final class ScriptedFilters implements FilterFactory {
  static final Setting<UpstreamRef> TO = Setting.upstream("to", "An upstream.").optional();
  static final Setting<String> KEY = Setting.secret("key", "A secret.").optional();
  static final AtomicReference<Function<Settings, Filter>> NEXT = new AtomicReference<>();

  @Override
  public String name() {
    return "scripted";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(TO, KEY);
  }

  @Override
  public Filter create(Settings settings) {
    return NEXT.get().apply(settings);
  }
}
