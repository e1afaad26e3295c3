package dev.weir.spring;

import org.springframework.boot.WebApplicationType;

class WeirServletFilterTest extends DoorContract {
  WeirServletFilterTest() {
    super(WebApplicationType.SERVLET);
  }
}
