package dev.weir.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClientProfilesTest {
  @Test
  void theHalfThatIsWorthLeastIsForgottenWithTheEarliestFirstAmongEquals() {
    ClientProfiles profiles = new ClientProfiles(profile -> profile.requests);
    profiles.add(request("c0"));
    for (int i = 0; i <= ClientProfiles.CAPACITY; i++) {
      profiles.add(request("c" + i));
    }
    assertThat(profiles.all()).hasSize(ClientProfiles.CAPACITY / 2 + 1);
    assertThat(profiles.all().subList(0, 2))
        .extracting(profile -> profile.client)
        .containsExactly("c0", "c50001");
    assertThat(profiles.add(request("c0")).requests).isEqualTo(3);
    assertThat(profiles.add(request("c1")).requests).isEqualTo(1);
  }

  @Test
  void anActionIsShortAndPrintableWhateverWasSent() {
    String word = "x".repeat(40);
    EndpointTemplateBuilder actions = new EndpointTemplateBuilder();
    assertThat(actions.of(word + word, ("/" + word).repeat(9)))
        .isEqualTo(word + " " + ("/" + word).repeat(6) + "/**");
    assertThat(actions.of("GET", "/caf\u00e9/42/a-b-c")).isEqualTo("GET /caf?/{id}/{name}");
  }

  private static ObservedRequest request(String client) {
    return new ObservedRequest(client, 0, "GET", "/", 200);
  }
}
