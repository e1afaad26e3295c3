package dev.weir.gateway.http;

/** The version of HTTP that a client speaks. */
public enum HttpProtocol {
  HTTP_1_0("1.0"),
  HTTP_1_1("1.1"),
  HTTP_2("2");

  private final String number;

  HttpProtocol(String version) {
    number = version;
  }

  public String number() {
    return number;
  }
}
