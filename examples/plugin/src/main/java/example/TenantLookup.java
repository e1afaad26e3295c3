package example;

import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Response;
import dev.weir.plugin.Setting;
import dev.weir.plugin.Settings;
import dev.weir.plugin.Subrequest;
import dev.weir.plugin.UpstreamRef;
import java.util.List;

/**
 * Asks a service which tenant a request's token belongs to. The service responds with the tenant's
 * name, or with 404. Limits that are {@code per: attribute:tenant} then count each tenant.
 */
public final class TenantLookup implements FilterFactory {
  private static final Setting<UpstreamRef> SERVICE =
      Setting.upstream("service", "The service that knows the tenants.");
  private static final Setting<String> HEADER =
      Setting.text("header", "The header that holds the token.").orElse("X-Token");

  @Override
  public String name() {
    return "tenant";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(SERVICE, HEADER);
  }

  @Override
  public Filter create(Settings settings) {
    return new Lookup(settings.get(SERVICE), settings.get(HEADER));
  }

  private record Lookup(UpstreamRef service, String header) implements Filter {
    @Override
    public Action onRequest(FilterContext context) {
      String token = context.request().headers().get(header);
      if (token == null) {
        return Action.respond(401, "Send a token in " + header + ".");
      }
      Subrequest lookup = Subrequest.get(service, "").withHeader(header, token);
      return Action.await(context.send(lookup), response -> onResult(context, response));
    }

    private static Action onResult(FilterContext context, Response response) {
      if (response.status() == 404) {
        return Action.respond(401, "The token is not known.");
      }
      if (response.status() != 200) {
        return Action.respond(503, "Tenants cannot be looked up just now.");
      }
      String tenant = response.bodyText().strip();
      context.setAttribute("tenant", tenant);
      // This replaces any X-Tenant that the client sent.
      context.request().headers().set("X-Tenant", tenant);
      return Action.CONTINUE;
    }
  }
}
