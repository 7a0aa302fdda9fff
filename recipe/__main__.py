import typer

from recipe.acting import choose_acting
from recipe.corpus import build_corpus
from recipe.finish import finish
from recipe.gates import choose_gates
from recipe.heads import train_heads
from recipe.norms import train_norms
from recipe.perspective import fit_scale
from recipe.prune import prune
from recipe.risk import train_risk
from recipe.scout import train_scout
from recipe.screen import train_screen
from recipe.student import train_student
from recipe.teacher import train_teacher

app = typer.Typer(help="Build the default model, one step after another.", pretty_exceptions_enable=False)
app.command("corpus")(build_corpus)
app.command("teacher")(train_teacher)
app.command("student")(train_student)
app.command("screen")(train_screen)
app.command("heads")(train_heads)
app.command("norms")(train_norms)
app.command("finish")(finish)
app.command("risk")(train_risk)
app.command("scout")(train_scout)
app.command("gates")(choose_gates)
app.command("prune")(prune)
app.command("acting")(choose_acting)
app.command("perspective")(fit_scale)
app()
