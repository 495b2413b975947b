package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobPage;
import io.sfmirror.support.JobTest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FirstReplicaTest extends JobTest {
  private static final List<String> ROLES = List.of("ann", "analyst", "sfmirror");

  FirstReplicaTest() {
    super("first-replica");
  }

  /** Roles belong to the whole server, so each gets this test's schema in its name. */
  private String role(String name) {
    return name + "_" + s.schema;
  }

  @AfterEach
  void dropRoles() {
    for (String name : s == null ? List.<String>of() : ROLES) {
      if (s.db.count("pg_roles WHERE rolname = '" + role(name) + "'") > 0) {
        s.db.execute("DROP OWNED BY " + role(name) + " CASCADE", "DROP ROLE " + role(name));
      }
    }
  }

  @Test
  void anAnalystCanQueryTheOrg() throws SQLException {
    OrgObject accounts = s.accounts();
    String acme = accounts.insert(Map.of("Name", "Acme"));
    String ironwood = accounts.insert(Map.of("Name", "Ironwood"));
    s.insert(s.contacts(), 5);
    OrgObject deals =
        s.org.define(
            Describes.object("Opportunity", "006", "AccountId:reference", "IsClosed:boolean"));
    List<String> open =
        List.of(acme, acme, acme, ironwood).stream()
            .map(account -> deals.insert(Map.of("AccountId", account, "IsClosed", "false")))
            .toList();
    deals.insert(Map.of("AccountId", ironwood, "IsClosed", "true"));
    s.passHours(1);

    String url = database().url().replaceFirst("\\?.*", "");
    ROLES.forEach(name -> page.replace(name, role(name)));
    page.replace("acme.my.salesforce.com", s.simulator.url());
    page.replace("postgresql://localhost/crm", url.replace("jdbc:", ""));
    page.skip("sh", "export", "The page has dots for the secrets, so the test sets the variables");
    s.environment.put("SF_CLIENT_ID", Logins.CLIENT_ID);
    s.environment.put("SF_CLIENT_SECRET", Logins.CLIENT_SECRET);
    s.environment.put("DB_PASSWORD", "choose one");

    page.sql("CREATE ROLE");
    page.run("setup").exits(Exit.OK);
    assertThat(page.file("sfmirror.yaml"))
        .contains("newObjects: create")
        .doesNotContain(Logins.CLIENT_SECRET, "choose one");
    page.config("history: true");
    page.run("sfmirror check").exits(Exit.OK);
    page.run("sfmirror sync").exits(Exit.OK);
    page.shows("equal", page.run("verify").exits(Exit.OK).out());
    assertThat(s.db.indexedColumns("sf_opportunity")).contains("accountid");

    try (Connection ann = DriverManager.getConnection(url, role("ann"), "choose another");
        Statement statement = ann.createStatement()) {
      assertThat(page.sql(ann, "open_deals")).containsExactly("Acme | 3", "Ironwood | 1");
      assertThatThrownBy(() -> statement.execute(s.db.expand("DELETE FROM {sf_account}")))
          .hasMessageContaining("permission denied");

      deals.delete(open.get(0));
      OrgObject invoices = s.org.define(Describes.object("Invoice__c", "a01", "Name:string:80"));
      s.insert(invoices, 2);
      page.run("sfmirror sync").exits(Exit.OK);
      assertThat(page.sql(ann, "open_deals")).containsExactly("Acme | 2", "Ironwood | 1");
      assertThat(s.db.ids("sf_opportunity_versions")).contains(open.get(0));
      s.assertMirrored(invoices);
    }

    rehearse();
  }

  private void rehearse() {
    try (JobPage.Running simulator = page.start("sfmirror simulate")) {
      s.log.await("Serving 3 objects");
      assertThat(page.run("sync -c simulated.yaml").exits(Exit.OK).out().lines())
          .filteredOn(line -> line.matches("\\w+ +ok +100 +100 .*"))
          .hasSize(3);
    }
  }
}
