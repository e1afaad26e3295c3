package example;

import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Settings;

public final class RequireTeam implements FilterFactory, Filter {
  @Override
  public String name() {
    return "require-team";
  }

  @Override
  public Filter create(Settings settings) {
    return this;
  }

  @Override
  public Action onRequest(FilterContext context) {
    boolean named = context.request().headers().get("X-Team") != null;
    return named ? Action.CONTINUE : Action.respond(400, "Send an X-Team header.");
  }
}
