package dev.weir.spring;

import org.springframework.boot.WebApplicationType;

class WeirWebFilterTest extends DoorContract {
  WeirWebFilterTest() {
    super(WebApplicationType.REACTIVE);
  }
}
