from thinslice_app.cli import app

app(prog_name="thinslice")
