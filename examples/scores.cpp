#include <vector>

void rank_scores(std::vector<int>& scores) {
    for (int i = 1; i < (int)scores.size(); i++) {
        int score = scores[i];
        int j = i - 1;
        while (j >= 0 && scores[j] > score) {
            scores[j + 1] = scores[j];
            j--;
        }
        scores[j + 1] = score;
    }
}

long long ways_to_score(int points) {
    if (points < 2) return 1;
    return ways_to_score(points - 1) + ways_to_score(points - 2);
}
