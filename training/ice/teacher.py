"""SigLIP with a linear head: it says what each crop of a photo shows, where labels cannot."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from edge_service.models.pixels import Picture, resize
from training.ice.data import Floats
from training.ice.pretrained import load_teacher
from training.run import DEVICE, fast_precision, progress

TEACHER = "google/siglip-base-patch16-224"
EMBEDDING_SIZE = 128
_SIZE = 160  # near thumbnail size, so that the teacher cannot pass on the resolution shortcut


def embed(pictures: Sequence[Picture]) -> Floats:
    """Unit vectors along the main axes of variation among these pictures."""
    model, outputs = load_teacher("SiglipVisionModel", TEACHER), []
    with torch.no_grad(), fast_precision():
        for start in progress(range(0, len(pictures), 16), "teacher"):
            batch = np.stack([resize(p, (_SIZE, _SIZE)) for p in pictures[start : start + 16]])
            rgb = torch.from_numpy(batch).to(DEVICE).flip(3).permute(0, 3, 1, 2) / 127.5 - 1
            output = model(pixel_values=rgb, interpolate_pos_encoding=True)
            outputs.append(output.pooler_output.float().cpu())
    vectors = torch.nn.functional.normalize(torch.cat(outputs))
    vectors -= vectors.mean(0)
    axes = torch.linalg.svd(vectors, full_matrices=False).Vh[:EMBEDDING_SIZE]
    embeddings = torch.nn.functional.normalize(vectors @ axes.T).numpy()
    return np.pad(embeddings, ((0, 0), (0, EMBEDDING_SIZE - len(axes))))  # few pictures, few axes


def soften(embeddings: Floats, certain: Floats, whole: Floats) -> Floats:
    """Fill in each crop's targets.

    `certain` is what the labels settle for the crop and `whole` the photo's own labels. Where
    the photo has a class and the crop may not, the teacher's probability is the target.
    """
    targets = certain.copy()
    for label in range(certain.shape[1]):
        known = ~np.isnan(certain[:, label])
        open_question = ~known & (whole[:, label] == 1)
        if open_question.any() and len(set(certain[known, label])) == 2:
            head = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
            head.fit(embeddings[known], certain[known, label])
            targets[open_question, label] = head.predict_proba(embeddings[open_question])[:, 1]
    return targets
