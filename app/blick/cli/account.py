import click

from blick.accounts import passwords
from blick.cli._options import location_options
from blick.storage.location import Location
from blick.storage.schema import opened

choose_option = click.option(
    "--choose", is_flag=True, help="Type a password of your own instead of being given one."
)


@click.group()
def account() -> None:
    """Add the dashboard's accounts, and reset their passwords."""


@account.command()
@click.argument("name", type=passwords.account_name)
@choose_option
@location_options
def add(name: str, choose: bool, location: Location) -> None:
    """Make an account. Every account can do everything."""
    with opened(location) as database:
        password = _password(choose)
        passwords.add_account(database, name, password)
    _tell(f"Added {name}.", None if choose else password)


@account.command()
@click.argument("name", type=passwords.account_name, default=passwords.FIRST_ACCOUNT)
@choose_option
@location_options
def reset(name: str, choose: bool, location: Location) -> None:
    """Give an account (by default admin) a new password, and log it out everywhere."""
    with opened(location) as database:
        password = _password(choose)
        passwords.reset_password(database, name, password)
    _tell(f"{name} has a new password and is logged out everywhere.", None if choose else password)


@account.command()
@click.argument("name", type=passwords.account_name)
@location_options
def remove(name: str, location: Location) -> None:
    """Delete an account. Its actions stay in the log."""
    with opened(location) as database:
        passwords.remove_account(database, name)
    click.echo(f"Removed {name}.")


@account.command("list")
@location_options
def list_(location: Location) -> None:
    """Name the accounts."""
    with opened(location) as database, database.read() as connection:
        click.echo("\n".join(passwords.account_names(connection)))


def _password(choose: bool) -> str:
    if choose:
        return str(click.prompt("New password", hide_input=True, confirmation_prompt=True))
    return passwords.new_password()


def _tell(outcome: str, password: str | None) -> None:
    click.echo(outcome)
    if password:
        click.echo(f"Password: {password}\nKeep it now: it is not shown again.")
