package dev.weir.gateway.transport;

import io.netty.channel.IoRegistration;

/** One of Netty's registrations, of which a subclass changes what is submitted. */
abstract class DelegatingIoRegistration implements IoRegistration {
  final IoRegistration registration;

  DelegatingIoRegistration(IoRegistration registration) {
    this.registration = registration;
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public <T> T attachment() {
    return registration.attachment();
  }

  @Override
  public boolean isValid() {
    return registration.isValid();
  }

  @Override
  public boolean cancel() {
    return registration.cancel();
  }
}
