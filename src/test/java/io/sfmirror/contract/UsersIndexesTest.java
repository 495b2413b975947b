package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A user's unique index neither loses a row nor stops a run that leaves it satisfied. */
class UsersIndexesTest extends ContractTest {
  private OrgObject accounts;
  private String first;

  @BeforeEach
  void addIndex() {
    accounts = s.accounts("Key__c:string:20");
    first = accounts.insert(Map.of("Name", "First", "Key__c", "K1"));
    s.load();
    s.db.execute("CREATE UNIQUE INDEX [mine] ON {sf_account} ([key__c])");
  }

  @Test
  void aNewRowTakesOverTheValueOfADeletedOne() {
    accounts.delete(first);
    accounts.insert(Map.of("Key__c", "K1"));
    s.sync().changes(inserted(1), deleted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void aClashFailsTheObjectAndOverwritesNothing() {
    accounts.insert(Map.of("Name", "Second", "Key__c", "K1"));
    s.run("sync").fails(5, "unique indexes");
    assertThat(s.db.rows("SELECT [id], [name] FROM {sf_account}"))
        .containsExactly(List.of(first, "First"));
  }

  @Test
  void theColumnIsWidenedUnderIt() {
    accounts.insert(Map.of("Key__c", "x".repeat(70)));
    s.sync().changes(inserted(1));
    s.assertMirrored(accounts);
    assertThatThrownBy(() -> s.db.execute("UPDATE {sf_account} SET [key__c] = 'same'"))
        .as("it is still unique")
        .isInstanceOf(AssertionError.class);
  }
}
